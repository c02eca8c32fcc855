#include "check/search/probes.hpp"

#include "check/search/random_histories.hpp"

#include <algorithm>

namespace joinery::checker {

bool forks_are_faithful(const Search& search) {
  constexpr std::uint64_t kWalks = 4;
  constexpr std::size_t kLength = 10;
  const Deadline deadline = share_of(search.deadline, 10);

  // Each beginning of a walk, and beside it one that ends by forking the same replica again.
  std::array<std::vector<History>, kWalks> by_walk;
  const auto collect = [&](const Panel::Heard& heard) {
    if (!heard.answer.has_values() || heard.trace.events().empty()) return false;
    std::vector<History>& histories = by_walk.at(heard.trial);
    histories.push_back(heard.trace.events());
    const std::vector<Event> moves = search.rules.moves(heard.trace);
    for (std::size_t replica = 0; replica < heard.answer.values.size(); ++replica) {
      const auto move = std::ranges::find(moves, replica, &Event::replica);
      if (move != moves.end()) histories.emplace_back(heard.trace.events()).push_back(*move);
    }
    return true;
  };
  search.panel.run(random_histories(search, 0, kWalks, kLength), Extra::none, collect, deadline);

  std::vector<History> histories;
  for (const auto& some : by_walk) histories.insert(histories.end(), some.begin(), some.end());
  std::vector<std::optional<Answer>> forked(histories.size());
  const auto source = [&, next = std::size_t{0}]() mutable -> std::optional<Trial> {
    if (next == histories.size()) return std::nullopt;
    return Trial{.trace = Trace(search.rules.setting.replicas.size(), histories[next++])};
  };
  const auto keep = [&](const Panel::Heard& heard) {
    return forked[heard.trial].emplace(std::move(heard.answer)).has_values();
  };
  search.panel.run(source, Extra::none, keep, deadline);

  // The longest are the likeliest to differ.
  for (std::size_t index = histories.size(); index-- > 0 && Clock::now() < deadline;) {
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
