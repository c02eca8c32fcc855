#include "check/checker.hpp"

#include "check/confirmation.hpp"
#include "check/interrupt.hpp"
#include "check/message.hpp"
#include "check/misuse.hpp"
#include "check/search/constancy.hpp"
#include "check/search/enumeration.hpp"
#include "check/search/independence.hpp"
#include "check/search/probes.hpp"
#include "check/search/random_histories.hpp"
#include "check/search/shrink.hpp"
#include "check/search/state_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace joinery::checker {
namespace {

constexpr std::string_view kForksDiffer =
    "The subject's `fork` was not used: forked replicas read differently from replayed ones. "
    "Likely causes: a fork that leaves out part of its replica, such as its id, or shares "
    "something with it; replicas that share something after a merge; or a `read` that goes by the "
    "clock";
constexpr std::string_view kClockUnread =
    "The subject was never seen to read the wall clock that --skew sets";
constexpr std::string_view kFurtherDeltas =
    "The subject made further deltas, and replicas were compared once both had seen those too";
constexpr std::string_view kNoFurtherDeltas =
    "What the subject returned on receiving a message was not taken for a further delta: passed "
    "back and forth, it never came to rest";

// The check of one delivery mode.
class ModeCheck {
  using Quality = Counterexample::Quality;

 public:
  ModeCheck(const Plan& plan, Search search, const Answer& initial)
      : plan_(plan), options_(plan.options), search_(search), initial_(initial) {}

  std::optional<Counterexample> run(Coverage& coverage) {
    std::optional<Counterexample> found;
    Progress& progress = search_.progress;
    try {
      found = check_with_what_holds(coverage);
    } catch (const Interrupted&) {
      (is_at_random_ ? coverage.random_limit : coverage.exhaustive_limit) = Limit::interrupt;
      if (!is_at_random_) progress.drop_unfinished_depth();
    }
    coverage.depth = progress.depth;
    coverage.states = progress.states;
    coverage.runs = progress.runs;
    coverage.skipped = progress.skipped;
    if (found) refuse_overflow(*found);
    return found;
  }

 private:
  // Each of these surprises comes at most once, and the check then begins again.
  std::optional<Counterexample> check_with_what_holds(Coverage& coverage) {
    Panel& panel = search_.panel;
    std::vector<std::string> notes;
    while (true) {
      coverage = {.rules = coverage.rules, .notes = notes};
      try {
        return check(coverage);
      } catch (const UnfaithfulForks&) {
        panel.stop_forking();
        notes.emplace_back(kForksDiffer);
      } catch (const FirstFurtherDelta& first) {
        panel.heed_further_deltas(further_deltas_settle(panel, first.events));
        if (!panel.heeds_further_deltas()) notes.emplace_back(kNoFurtherDeltas);
      }
    }
  }

  std::optional<Counterexample> check(Coverage& coverage) {
    is_at_random_ = false;
    search_.progress.restart();
    search_.progress.initial_values = initial_.values;
    if (plan_.replay) return replay(*plan_.replay, coverage);
    if (auto found = search_exhaustively(coverage)) return found;
    is_at_random_ = true;
    search_.progress.drop_unfinished_depth();
    if (options_.runs != 0) {
      if (auto found = search_at_random(coverage)) return found;
    }
    refuse_an_empty_pass();
    if (search_.panel.heeds_further_deltas()) coverage.notes.emplace_back(kFurtherDeltas);
    if (search_.rules.skew && !search_.progress.saw_the_clock_read &&
        plan_.audience == Audience::anyone)
      coverage.notes.emplace_back(kClockUnread);
    return std::nullopt;
  }

  void refuse_an_empty_pass() const {
    const Progress& progress = search_.progress;
    if (progress.depth == 0 && progress.runs == 0) return;  // It is unfinished, and no pass.
    if (progress.skipped > 0 && !progress.saw_an_update) {
      throw InputError(
          "nothing was checked: the subject answered \"unsupported\" to every history with an "
          "update");
    }
    if (search_.rules.document() != nullptr && !progress.saw_an_update) {
      throw InputError(
          fmt::format("nothing was checked: no update of --ops can be made in an empty {}",
                      search_.rules.type->name));
    }
    // A spec fails a constant itself, unless the updates are meant to have no effect.
    if (!search_.rules.applies_spec() && initial_.has_values()) refuse_a_constant(search_);
  }

  // Joinery's own counters are right to refuse it, so the mistake is in the amounts.
  void refuse_overflow(const Counterexample& found) const {
    if (plan_.audience != Audience::joinery || found.steps.empty() ||
        !found.steps.back().overflowed)
      return;
    throw InputError(fmt::format(
        "{}: the amounts are too large. In {}, {}", plan_.replay ? "--replay" : "--ops",
        events_json(search_.rules.setting, found.failure.events()), found.failure.message));
  }

  std::optional<Counterexample> replay(const History& events, Coverage& coverage) {
    if (search_.rules.document() != nullptr) {
      if (auto found = failure_at_the_start(search_, initial_)) return found;
    }
    Replay replay = replay_history(search_, events);
    if (replay.failure) return diagnosed(search_, std::move(replay));
    const Answer& last = replay.steps.empty() ? initial_ : replay.steps.back();
    if (!replay.misfit.empty()) {
      throw InputError(fmt::format("--replay: events[{}]: {}", replay.steps.size(), replay.misfit));
    }
    if (replay.steps.size() < events.size() && Clock::now() > search_.deadline) {
      coverage.exhaustive_limit = Limit::time;
    } else if (last.kind == Answer::Kind::unsupported) {
      throw InputError("the subject does not support the scenario: " + last.message);
    }
    return std::nullopt;
  }

  // Why the search cannot prune by the subject's states. Empty if it can.
  [[nodiscard]] std::string why_not_states() const {
    if (search_.rules.document() != nullptr)
      return fmt::format("a {} is judged by every read of its history", search_.rules.type->name);
    return search_.panel.heeds_further_deltas() ? "it makes further deltas" : "";
  }

  std::optional<Counterexample> search_exhaustively(Coverage& coverage) {
    if (auto found = failure_at_the_start(search_, initial_)) return found;
    if (search_.panel.forks() && !forks_are_faithful(search_)) throw UnfaithfulForks();

    Search search = search_;
    if (!options_.depth && options_.runs != 0) search.deadline = share_of(search.deadline, 2);
    const unsigned depth = options_.depth.value_or(kMaxHistory);
    const std::size_t max_bytes = options_.memory << 20U;
    Ending ending;
    try {
      coverage.pruned = !initial_.states.empty() && depth > 0;
      if (coverage.pruned && !why_not_states().empty()) throw UnreliableStates{why_not_states()};
      if (coverage.pruned) ending = search_states(search, depth, max_bytes);
    } catch (const UnreliableStates& unreliable) {
      coverage.pruned = false;
      coverage.notes.push_back("The subject's states were not used: " + unreliable.cause);
      search.progress.restart();
    }
    if (!coverage.pruned) ending = enumerate_histories(search, depth, max_bytes);
    coverage.exhaustive_limit = ending.limit;
    if (!ending.failure) return std::nullopt;
    return confirmed(search_, *ending.failure, Quality::shortest);
  }

  std::optional<Counterexample> search_at_random(Coverage& coverage) {
    const std::uint64_t runs = options_.runs.value_or(std::numeric_limits<std::uint64_t>::max());
    Ending ending = first_failure(search_, random_histories(search_, options_.seed, runs),
                                  search_.progress.runs);
    if (options_.runs) coverage.random_limit = ending.limit;
    if (!ending.failure) return std::nullopt;

    // A failure that came at the last moment is still worth shrinking.
    Progress uncounted;
    const Deadline grace =
        seconds_from_now(std::min(options_.seconds.value_or(0), kDefaultSeconds));
    const bool finished = shrink(
        {search_.rules, search_.panel, uncounted, std::max(search_.deadline, grace), search_.start},
        *ending.failure);
    const bool is_shortest = ending.failure->events().size() == search_.progress.depth + 1;
    const Quality shrunk = finished ? Quality::shrunk : Quality::partly_shrunk;
    return confirmed(search_, *ending.failure, is_shortest ? Quality::shortest : shrunk);
  }

  const Plan& plan_;
  const CheckOptions& options_;
  Search search_;
  const Answer& initial_;  // To the empty history.
  bool is_at_random_ = false;
};

Outcome never_started(const Plan& plan, Limit limit) {
  return {.plan = &plan,
          .modes = {{.rules = &plan.modes.front(), .exhaustive_limit = limit}},
          .started = false};
}

}  // namespace

Outcome run_check(const Plan& plan, const Subject& subject, Progress& progress) {
  const CheckOptions& options = plan.options;
  Deadline deadline = Deadline::max();
  if (options.seconds && !plan.has_default_seconds) deadline = seconds_from_now(*options.seconds);
  Panel panel(excusing_misuse(subject, plan.modes.front().type), plan.modes.front().setting,
              plan.replay ? 1 : options.jobs);
  std::optional<Answer> initial;
  try {
    initial = panel.start(deadline);
  } catch (const Interrupted&) {
    return never_started(plan, Limit::interrupt);
  }
  if (!initial) return never_started(plan, Limit::time);
  if (plan.has_default_seconds) deadline = seconds_from_now(kDefaultSeconds);

  Outcome outcome{.plan = &plan};
  for (const Rules& rules : plan.modes) {
    // A depth that was asked for gets all the time that it needs.
    const std::size_t shares = options.depth ? 1 : plan.modes.size() - outcome.modes.size();
    outcome.modes.push_back({.rules = &rules});
    const Trace start = rules.start(*initial);
    outcome.counterexample =
        ModeCheck(plan, {rules, panel, progress, share_of(deadline, shares), start}, *initial)
            .run(outcome.modes.back());
    if (outcome.counterexample || interrupt_requested) break;
  }
  return outcome;
}

}  // namespace joinery::checker
