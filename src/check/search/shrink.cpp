#include "check/search/shrink.hpp"

#include <array>

namespace joinery::checker {
namespace {

// The edits that try many candidates are kept for histories that are already short.
constexpr std::size_t kLongestForPairs = 20;
constexpr std::size_t kLongestForRewrites = 12;

using Places = std::uint64_t;  // Bit i stands for event i.

Places place(std::size_t index) { return Places{1} << index; }

// The history without those events, nor any delivery that the mode would then forbid.
History without(const Rules& rules, const History& history, Places dropped) {
  History rest;
  Knowledge knowledge(rules.setting.replicas.size());
  std::array<std::optional<std::uint32_t>, kMaxHistory> moved_to;
  for (std::size_t index = 0; index < history.size(); ++index) {
    Event event = history[index];
    if ((dropped & place(index)) != 0) continue;
    if (event.kind == Event::Kind::deliver) {
      const std::optional<std::uint32_t> update = moved_to.at(event.operand);
      if (!update ||
          !knowledge.may_deliver(rules.delivery, knowledge.place_of(*update), event.replica)) {
        continue;
      }
      event.operand = *update;
    }
    if (event.kind == Event::Kind::update)
      moved_to.at(index) = static_cast<std::uint32_t>(rest.size());
    knowledge.apply(event, rest.size());
    rest.push_back(event);
  }
  return rest;
}

void add_each_removal(const Rules& rules, const History& history,
                      std::vector<History>& candidates) {
  for (std::size_t index = 0; index < history.size(); ++index) {
    candidates.push_back(without(rules, history, place(index)));
  }
}

std::vector<History> without_a_stretch(const Rules& rules, const History& history) {
  std::vector<History> candidates;
  for (std::size_t size = history.size() / 2; size > 1; size /= 2) {
    for (std::size_t start = 0; start < history.size(); start += size) {
      candidates.push_back(without(rules, history, (place(size) - 1) << start));
    }
  }
  add_each_removal(rules, history, candidates);
  return candidates;
}

std::vector<History> without_a_pair(const Rules& rules, const History& history) {
  std::vector<History> candidates;
  for (std::size_t second = 1; history.size() <= kLongestForPairs && second < history.size();
       ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      candidates.push_back(without(rules, history, place(first) | place(second)));
    }
  }
  return candidates;
}

// One replica takes over another's part, which often makes a message between them needless.
std::vector<History> with_fewer_replicas(const Rules& rules, const History& history) {
  std::vector<History> candidates;
  const auto replicas = static_cast<std::uint16_t>(rules.setting.replicas.size());
  for (std::uint16_t leaving = 0; leaving < replicas; ++leaving) {
    for (std::uint16_t staying = 0; staying < replicas; ++staying) {
      History merged = history;
      for (Event& event : merged) {
        if (event.replica == leaving) event.replica = staying;
        if (event.kind == Event::Kind::sync && event.operand == leaving) event.operand = staying;
      }
      if (merged != history) add_each_removal(rules, merged, candidates);
    }
  }
  return candidates;
}

// One event becomes any other that differs from it in one respect, and another event goes.
std::vector<History> with_an_event_rewritten(const Rules& rules, const History& history) {
  std::vector<History> candidates;
  for (std::size_t index = 0; history.size() <= kLongestForRewrites && index < history.size();
       ++index) {
    const Event& old = history[index];
    const Knowledge before(rules.setting.replicas.size(), std::span(history).first(index));
    for (const Event& event : rules.moves(before)) {
      if (event.kind != old.kind ||
          (event.replica == old.replica) == (event.operand == old.operand))
        continue;
      History rewritten = history;
      rewritten[index] = event;
      add_each_removal(rules, rewritten, candidates);
    }
  }
  return candidates;
}

}  // namespace

bool shrink(const Search& search, Failure& failure) {
  constexpr std::array kEdits{without_a_stretch, without_a_pair, with_fewer_replicas,
                              with_an_event_rewritten};
  std::atomic<std::uint64_t> held = 0;
  for (std::size_t edit = 0; edit < kEdits.size();) {
    const std::vector<History> candidates = kEdits.at(edit)(search.rules, failure.events);
    Ending ending = first_failure(search, each_of(candidates, /*every_step=*/true), held);
    if (ending.limit != Limit::none) return edit > 0;
    if (ending.failure) failure = std::move(*ending.failure);
    edit = ending.failure ? 0 : edit + 1;
  }
  return true;
}

}  // namespace joinery::checker
