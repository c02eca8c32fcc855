#include "check/search/probes.hpp"

#include "check/search/random_histories.hpp"

#include <algorithm>

namespace joinery::checker {

namespace {

constexpr std::size_t kUpdatesTried = 5;

// An update at a, a message from there to b, and an update at either. If the message has made the
// two share something, a fork would part them again and hide it. `number` chooses among these.
std::optional<Event> next_to_share(const Rules& rules, const Trace& trace, std::size_t number) {
  const std::size_t made = trace.events().size();
  const std::array<std::size_t, 3> replicas{0, 1, number % 2};
  const std::array<std::size_t, 3> choices{number / 2 % kUpdatesTried, 0,
                                           number / 2 / kUpdatesTried};
  if (made == replicas.size()) return std::nullopt;
  std::vector<Event> events = rules.moves(trace);
  std::erase_if(events, [&](const Event& event) {
    return event.replica != replicas.at(made) ||
           (made == 1 ? !event.is_message() || event.operand != 0
                      : event.kind != Event::Kind::update);
  });
  return choices.at(made) < events.size() ? std::optional(events[choices.at(made)]) : std::nullopt;
}

// The histories of `next_to_share`, and a few random ones.
std::vector<History> histories_to_compare(const Search& search, Deadline deadline) {
  constexpr std::size_t kSharing = 2 * kUpdatesTried * kUpdatesTried;
  constexpr std::size_t kRandom = 16;
  constexpr std::size_t kLength = 12;
  const Panel::Source at_random = random_histories(search, 0, kRandom, kLength);
  const auto source = [&, number = std::size_t{0}]() mutable -> std::optional<Trial> {
    if (number == kSharing) return at_random();
    return walk(search.start, [&rules = search.rules, own = number++](const Trace& trace) {
      return next_to_share(rules, trace, own);
    });
  };
  std::vector<History> histories(kSharing + kRandom);
  const auto collect = [&](const Panel::Heard& heard) {
    if (heard.answer.has_values()) histories[heard.trial] = heard.trace.events();
    return heard.answer.kind != Answer::Kind::error;
  };
  search.panel.run(source, Extra::none, collect, deadline);
  std::erase_if(histories, [](const History& history) { return history.size() < 3; });
  return histories;
}

}  // namespace

bool forks_are_faithful(const Search& search) {
  const Deadline deadline = share_of(search.deadline, 5);
  const std::vector<History> histories = histories_to_compare(search, share_of(deadline, 2));
  std::vector<std::optional<Answer>> forked(histories.size());
  const auto source = [&, next = std::size_t{0}]() mutable -> std::optional<Trial> {
    if (next == histories.size()) return std::nullopt;
    return Trial{.trace = Trace(search.rules.setting.replicas.size(), histories[next++])};
  };
  const auto keep = [&](const Panel::Heard& heard) {
    return forked[heard.trial].emplace(std::move(heard.answer)).has_values();
  };
  search.panel.run(source, Extra::none, keep, deadline);

  for (std::size_t index = 0; index < histories.size() && Clock::now() < deadline; ++index) {
    const std::optional<Answer>& answer = forked[index];
    if (!answer || !answer->has_values()) continue;
    const std::vector<Value> replayed = search.panel.answer(histories[index]).values;
    const auto comparable = [&](const Value& value) { return search.rules.comparable(value); };
    if (!std::ranges::equal(answer->values, replayed, {}, comparable, comparable)) return false;
  }
  return true;
}

bool further_deltas_settle(Panel& panel, History events) {
  constexpr std::size_t kMostReplies = 8;
  const Event first = events.back();
  const std::array replicas{first.kind == Event::Kind::sync
                                ? static_cast<std::uint16_t>(first.operand)
                                : events[first.operand].replica,
                            first.replica};
  panel.heed_further_deltas(true);
  for (std::size_t replies = 0; replies < kMostReplies && events.size() < kMaxHistory; ++replies) {
    Event reply{.kind = first.kind, .replica = replicas.at(replies % 2)};
    reply.operand = first.kind == Event::Kind::sync ? events.back().replica
                                                    : static_cast<std::uint32_t>(events.size() - 1);
    events.back().has_further = true;
    events.push_back(reply);
    const Answer answer = panel.answer(events);
    if (!answer.has_further) return answer.has_values();
  }
  return events.size() == kMaxHistory;
}

}  // namespace joinery::checker
