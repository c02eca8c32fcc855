#include "check/search/shrink.hpp"

#include <array>

namespace joinery::checker {
namespace {

// The edits that try many candidates are kept for histories that are already short.
constexpr std::size_t kLongestForPairs = 20;
constexpr std::size_t kLongestForRewrites = 12;

using Places = std::uint64_t;  // Bit i stands for event i.

Places place(std::size_t index) { return Places{1} << index; }

// The failing history with some events changed, and some dropped.
struct Candidate {
  History events;
  Places dropped = 0;
};

using Candidates = std::vector<Candidate>;

// Follows a candidate. It passes over a delivery that the mode would now forbid, and aims each
// update of a document at the elements that it had in the failing trace.
class CandidateWalk {
 public:
  CandidateWalk(const Rules& rules, const Trace& failing, const Candidate& candidate)
      : rules_(&rules), failing_(&failing), candidate_(&candidate) {}

  std::optional<Event> operator()(const Trace& trace) {
    while (next_ < candidate_->events.size()) {
      const std::size_t index = next_++;
      if ((candidate_->dropped & place(index)) != 0) continue;
      if (const std::optional<Event> event = adapted(index, trace)) {
        moved_to_.at(index) = static_cast<std::uint32_t>(trace.events().size());
        return event;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<Event> adapted(std::size_t index, const Trace& trace) const {
    Event event = candidate_->events[index];
    const Event& old = failing_->events()[index];
    if (event.kind == Event::Kind::deliver) {
      const Knowledge& knowledge = trace.knowledge();
      event.operand = moved_to_.at(event.operand).value_or(kMaxHistory);
      const std::size_t write = knowledge.place_of(event.operand);
      if (write == knowledge.writes.size() ||
          !knowledge.may_deliver(rules_->delivery, write, event.replica))
        return std::nullopt;
    } else if (event.kind == Event::Kind::update && event.operand == old.operand &&
               rules_->document() != nullptr) {
      std::optional<Update> update = rules_->document()->refitted(
          rules_->setting.update(event.operand), failing_->read_before(index, old.replica),
          trace.read(event.replica));
      if (!update || rules_->document()->is_idle(*update, trace.read(event.replica)))
        return std::nullopt;
      event.operand = rules_->setting.number_drawn(std::move(*update));
    }
    return rules_->misfit(trace, event).empty() ? std::optional(event) : std::nullopt;
  }

  const Rules* rules_;
  const Trace* failing_;
  const Candidate* candidate_;
  std::size_t next_ = 0;
  std::array<std::optional<std::uint32_t>, kMaxHistory> moved_to_;
};

void add_each_removal(const History& history, Candidates& candidates) {
  for (std::size_t index = 0; index < history.size(); ++index)
    candidates.push_back({.events = history, .dropped = place(index)});
}

Candidates without_a_stretch(const Search& /*search*/, const Trace& failing) {
  const History& history = failing.events();
  Candidates candidates;
  for (std::size_t size = history.size() / 2; size > 1; size /= 2) {
    for (std::size_t start = 0; start < history.size(); start += size)
      candidates.push_back({.events = history, .dropped = (place(size) - 1) << start});
  }
  add_each_removal(history, candidates);
  return candidates;
}

Candidates without_a_pair(const Search& /*search*/, const Trace& failing) {
  const History& history = failing.events();
  Candidates candidates;
  for (std::size_t second = 1; history.size() <= kLongestForPairs && second < history.size();
       ++second) {
    for (std::size_t first = 0; first < second; ++first)
      candidates.push_back({.events = history, .dropped = place(first) | place(second)});
  }
  return candidates;
}

// One replica takes over another's part, which often makes a message between them needless.
Candidates with_fewer_replicas(const Search& search, const Trace& failing) {
  Candidates candidates;
  const auto replicas = static_cast<std::uint16_t>(search.rules.setting.replicas.size());
  for (std::uint16_t leaving = 0; leaving < replicas; ++leaving) {
    for (std::uint16_t staying = 0; staying < replicas; ++staying) {
      History merged = failing.events();
      for (Event& event : merged) {
        if (event.replica == leaving) event.replica = staying;
        if (event.kind == Event::Kind::sync && event.operand == leaving) event.operand = staying;
      }
      if (merged != failing.events()) add_each_removal(merged, candidates);
    }
  }
  return candidates;
}

// Those that differ from it in one respect. None has new fresh values, which a later event may
// have.
std::vector<Event> rewrites_of(const Rules& rules, const Trace& before, const Event& old) {
  std::vector<Event> events = rules.moves(before);
  std::erase_if(events, [&](const Event& event) {
    return event.kind != old.kind || event.replica != old.replica || event.operand == old.operand ||
           (event.kind == Event::Kind::update &&
            rules.setting.update(event.operand).fresh_used != 0);
  });
  const auto replicas = static_cast<std::uint16_t>(rules.setting.replicas.size());
  for (std::uint16_t replica = 0; replica < replicas; ++replica) {
    if (replica != old.replica)
      events.push_back({.kind = old.kind, .replica = replica, .operand = old.operand});
  }
  return events;
}

// One event is rewritten, and another goes.
Candidates with_an_event_rewritten(const Search& search, const Trace& failing) {
  const History& history = failing.events();
  Candidates candidates;
  Trace before = search.start;
  for (std::size_t index = 0; history.size() <= kLongestForRewrites && index < history.size();
       ++index) {
    const Event& old = history[index];
    for (const Event& event : rewrites_of(search.rules, before, old)) {
      History rewritten = history;
      rewritten[index] = event;
      add_each_removal(rewritten, candidates);
    }
    before.add(old);
    before.record(failing.read_before(index + 1, old.replica), old.has_further);
  }
  return candidates;
}

}  // namespace

bool shrink(const Search& search, Failure& failure) {
  constexpr std::array kEdits{without_a_stretch, without_a_pair, with_fewer_replicas,
                              with_an_event_rewritten};
  std::atomic<std::uint64_t> held = 0;
  for (std::size_t edit = 0; edit < kEdits.size();) {
    const Candidates candidates = kEdits.at(edit)(search, failure.trace);
    const auto source = [&, next = std::size_t{0}]() mutable -> std::optional<Trial> {
      if (next == candidates.size()) return std::nullopt;
      return walk(search.start, CandidateWalk(search.rules, failure.trace, candidates[next++]));
    };
    Ending ending = first_failure(search, source, held);
    if (ending.limit != Limit::none) return edit > 0;
    if (ending.failure) failure = std::move(*ending.failure);
    edit = ending.failure ? 0 : edit + 1;
  }
  return true;
}

}  // namespace joinery::checker
