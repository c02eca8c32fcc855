#include <joinery/session.hpp>

#include "crdt/golden.hpp"
#include "crdt/histories.hpp"
#include "crdt/notebook.hpp"

namespace joinery::samples {
namespace {

using namespace std::chrono_literals;
using SessionTime = std::chrono::steady_clock::time_point;

// Two replicas, their sessions, and the messages on the way to each.
template <class State>
struct Pair {
  explicit Pair(const SessionOptions& chosen = {}) : options(chosen) {
    restart(0);
    restart(1);
  }

  void restart(std::size_t side) {
    sessions.at(side).emplace(states.at(side), names.at(side), options);
  }

  void poll(std::size_t side) {
    if (sessions.at(side)->next_poll() > now) return;
    for (std::string& message : sessions.at(side)->poll(now)) {
      EXPECT_LE(message.size(), options.max_message);
      bytes_sent += message.size();
      mail.at(1 - side).push_back(std::move(message));
    }
  }

  void deliver(std::size_t side, const std::string& message) {
    try {
      if (const auto delta = sessions.at(side)->receive(message)) states.at(side).merge(*delta);
    } catch (const ReusedIdError& error) {
      reused.at(side) = error.replica().name();
    }
  }

  void run_for(std::chrono::milliseconds time) {
    for (const SessionTime end = now + time; now < end; now += 100ms) {
      for (const std::size_t side : {0U, 1U}) {
        for (const std::string& message : std::exchange(mail.at(side), {})) deliver(side, message);
        poll(side);
      }
    }
  }

  [[nodiscard]] bool is_in_step() const {
    return sessions[0]->is_in_step() && sessions[1]->is_in_step() && states[0] == states[1];
  }

  SessionOptions options;
  std::array<ReplicaId, 2> names{"a", "b"};
  std::array<State, 2> states;
  std::array<std::optional<Session<State>>, 2> sessions;
  std::array<std::vector<std::string>, 2> mail;
  std::array<std::string, 2> reused;
  SessionTime now;
  std::size_t bytes_sent = 0;
};

template <class State>
bool converges_over_a_bad_channel(const History& history) {
  Pair<State> pair({.max_message = 128, .max_backlog = 400});
  std::array<std::vector<std::string>, 2> ever_sent;
  for (const unsigned step : history) {
    Scribbler dice("", step);
    const std::size_t side = dice.below(2);
    if (dice.below(30) == 0) pair.restart(side);
    LamportClock clock(pair.names.at(side));
    Dice edit(step);
    pair.sessions.at(side)->send(update(pair.states.at(side), clock, edit));
    pair.now += 50ms * dice.below(12);
    pair.poll(side);

    std::vector<std::string>& all = ever_sent.at(side);
    for (const std::string& message : std::exchange(pair.mail.at(side), {})) {
      all.push_back(message);
      if (dice.below(3) > 0) pair.deliver(side, message);
      if (dice.below(2) == 0) pair.deliver(side, all[dice.below(all.size())]);
    }
  }
  pair.run_for(30s);
  return pair.is_in_step() && pair.reused == std::array<std::string, 2>();
}

TEST(Session, ConvergesThoughMessagesAreLostRepeatedAndReorderedAndEitherSideRestarts) {
  expect_for_all(converges_over_a_bad_channel<Notebook>);
  expect_for_all(converges_over_a_bad_channel<Tags>);
}

TEST(Session, SendsOnlyWhatThePeerLacksAndThenFallsSilent) {
  Pair<Text> pair;
  pair.states[1] = pair.states[0].insert("a", 0, std::string(100'000, 'x'));
  pair.states[1].insert("b", 5, "offline");
  pair.run_for(1s);
  EXPECT_TRUE(pair.is_in_step());
  EXPECT_LT(std::exchange(pair.bytes_sent, 0), 600);

  pair.sessions[0]->send(pair.states[0].insert("a", 0, "y"));
  pair.run_for(5min);
  EXPECT_TRUE(pair.is_in_step());
  EXPECT_LT(pair.bytes_sent, 130);
}

TEST(Session, APeerThatIsAwayForAMonthCostsLittleAndCatchesUp) {
  Pair<Text> pair({.max_message = 1000, .max_backlog = 10'000});
  pair.run_for(1s);
  for (int hour = 0; hour < 720; ++hour, pair.now += 1h) {
    pair.sessions[0]->send(pair.states[0].insert("a", 0, std::string(300, 'x')));
    pair.poll(0);
    ASSERT_LE(std::exchange(pair.mail[1], {}).size(), 2);
  }
  pair.run_for(10s);
  EXPECT_TRUE(pair.is_in_step());
}

TEST(Session, RepairsADeltaThatItWasNeverGivenAtTheNextRecheck) {
  Pair<Text> pair({.recheck = 20s});
  pair.run_for(1s);
  pair.states[0].insert("a", 0, "x");
  pair.run_for(18s);
  EXPECT_TRUE(pair.states[1].empty());
  pair.run_for(4s);
  EXPECT_TRUE(pair.is_in_step());
}

TEST(Session, RechecksWhileBothSidesTypeAndNeverIfToldNotTo) {
  Pair<Text> pair({.recheck = 20s});
  pair.run_for(1s);
  pair.states[0].insert("a", 0, "never sent");
  for (int tick = 0; tick < 300; ++tick) {
    for (const std::size_t side : {0U, 1U})
      pair.sessions.at(side)->send(pair.states.at(side).insert(pair.names.at(side), 0, "x"));
    pair.run_for(100ms);
  }
  EXPECT_THAT(pair.states[1].str(), testing::HasSubstr("never sent"));

  Pair<Text> quiet({.recheck = std::chrono::milliseconds::max()});
  quiet.run_for(1s);
  quiet.bytes_sent = 0;
  quiet.run_for(20min);
  EXPECT_EQ(quiet.bytes_sent, 0);
}

TEST(Session, NoticesAReusedIdWhoseFirstUseLayInARemovedKey) {
  Pair<Map<std::string, Text>> pair;
  auto& [phone, laptop] = pair.states;
  for (const char* key : {"kept", "removed"}) phone[key].insert("a", 0, "hi");
  laptop = phone;
  laptop["removed"].insert("a", 0, "ab");
  laptop.remove("b", "removed");
  phone["kept"].insert("a", 0, "xy");
  pair.run_for(5s);
  EXPECT_EQ(pair.reused[0], "a");
}

// a makes an update that reaches b, is restored from a backup, and makes others.
template <class State>
Pair<State>& after_a_restore(Pair<State>& pair, auto before, auto lost, auto after) {
  before(pair.states[0]);
  pair.states[1] = pair.states[0];
  lost(pair.states[1]);
  after(pair.states[0]);
  const std::array<State, 2> apart = pair.states;
  pair.run_for(5s);
  EXPECT_EQ(pair.states, apart);
  EXPECT_FALSE(pair.sessions[0]->is_in_step() || pair.sessions[1]->is_in_step());
  return pair;
}

auto typing(std::size_t index, const char* letters, std::size_t backspaces = 0) {
  return [=](Text& text) {
    text.insert("a", index, letters);
    text.erase(index, backspaces);
  };
}

TEST(Session, NoticesAReusedIdBeforeMergingAnything) {
  const std::array<std::string, 2> at_both{"a", "a"};
  for (const auto& after :
       {typing(2, "xy"), typing(2, "wxyz"), typing(0, "pq"), typing(0, "xy", 2)}) {
    Pair<Text> pair;
    EXPECT_EQ(after_a_restore(pair, typing(0, "hi"), typing(2, "pq"), after).reused, at_both);
  }
  const auto adding = [](const char* key) { return [=](Tags& tags) { tags[key].add("a", 1); }; };
  Pair<Tags> tags;
  EXPECT_EQ(after_a_restore(tags, adding("x"), adding("y"), adding("z")).reused, at_both);
  const auto pushing = [](int number) {
    return [=](List<int>& list) { list.push_back("a", number); };
  };
  Pair<List<int>> lists;
  EXPECT_EQ(after_a_restore(lists, pushing(1), pushing(2), pushing(3)).reused, at_both);
}

TEST(Session, NoticesARestoreBeforeTheIdIsReusedAndWorksUnderANewOne) {
  Pair<Text> pair;
  EXPECT_EQ(after_a_restore(pair, typing(0, "hi"), typing(2, "pq"), typing(0, "")).reused[0], "a");
  pair.names[0] = "a2";
  pair.restart(0);
  pair.run_for(2s);
  EXPECT_TRUE(pair.is_in_step());
  EXPECT_EQ(pair.states[0].str(), "hipq");
}

TEST(Session, RefusesAPeerWithItsOwnId) {
  Pair<Text> pair;
  pair.names[1] = "a";
  pair.restart(1);
  pair.run_for(1s);
  EXPECT_EQ(pair.reused, (std::array<std::string, 2>{"a", "a"}));
}

TEST(Session, RefusesDamagedBytesAndGoesOn) {
  Pair<Text> pair;
  pair.states[0].insert("a", 0, "x");
  pair.poll(0);
  EXPECT_THROW(pair.deliver(1, pair.mail[1].at(0).substr(1)), DecodeError);
  EXPECT_THROW(pair.deliver(1, encode(pair.states[0])), DecodeError);
  pair.run_for(1s);
  EXPECT_TRUE(pair.is_in_step());
}

TEST(Session, RefusesADeltaPastItsLimitAndSaysNeitherSideIsInStep) {
  Pair<Text> pair({.max_delta = 1000});
  pair.states[0].insert("a", 0, std::string(1000, 'x'));
  EXPECT_THROW(pair.run_for(1s), DecodeError);
  pair.run_for(5s);
  EXPECT_FALSE(pair.sessions[0]->is_in_step() || pair.sessions[1]->is_in_step());
}

TEST(Session, UnderstandsTheGoldenMessage) {
  // The first message of a new session that has the text "hi": its summary.
  const Text theirs = Text().insert("a", 0, "hi");
  const std::string message = golden("session.bin", Session<Text>(theirs, "a").poll({}).at(0));
  const Text forgetful;
  Session<Text> session(forgetful, "a");
  EXPECT_THROW((void)session.receive(message), ReusedIdError);
}

template <class State>
std::string own_fingerprints(const State& state) {
  return detail::write_fingerprints(detail::Format<State>::fingerprints(state, state.summary()));
}

TEST(Session, ComputesTheGoldenFingerprints) {
  const std::string both =
      own_fingerprints(sample_state<Notebook>(200)) + own_fingerprints(sample_state<Tags>());
  EXPECT_EQ(both, golden("fingerprints", both));
}

}  // namespace
}  // namespace joinery::samples
