#include "check/checker.hpp"

#include "check/interrupt.hpp"
#include "check/message.hpp"
#include "check/misuse.hpp"
#include "check/search/enumeration.hpp"
#include "check/search/independence.hpp"
#include "check/search/random_histories.hpp"
#include "check/search/shrink.hpp"
#include "check/search/state_search.hpp"

#include <fmt/format.h>

#include <limits>

namespace joinery::checker {
namespace {

Deadline seconds_from_now(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// The end of an equal share of the time that is left.
Deadline share_of(Deadline deadline, std::size_t shares) {
  if (deadline == Deadline::max()) return deadline;
  return Clock::now() + (deadline - Clock::now()) / static_cast<int>(shares);
}

// The check of one delivery mode.
class ModeCheck {
  using Quality = Counterexample::Quality;

 public:
  ModeCheck(const Plan& plan, Search search)
      : plan_(plan), options_(plan.options), search_(search) {
    search_.progress.restart();
  }

  std::optional<Counterexample> run(Coverage& coverage) {
    std::optional<Counterexample> found;
    Limit* running = &coverage.exhaustive_limit;
    try {
      found = plan_.replay ? replay(*plan_.replay) : search_exhaustively(coverage);
      running = &coverage.random_limit;
      if (!found && !plan_.replay && options_.runs != 0) found = search_at_random(coverage);
    } catch (const Interrupted&) {
      *running = Limit::interrupt;
    }
    const Progress& progress = search_.progress;
    coverage.depth = progress.depth;
    coverage.states = progress.states;
    coverage.runs = progress.runs;
    coverage.skipped = progress.skipped;
    if (!found && progress.skipped > 0 && !progress.saw_an_update) {
      throw InputError(
          "nothing was checked: the subject answered \"unsupported\" to every history with an "
          "update");
    }
    if (found) refuse_overflow(*found);
    return found;
  }

 private:
  // Joinery's own counters are right to refuse it, so the mistake is in the amounts.
  void refuse_overflow(const Counterexample& found) const {
    if (plan_.audience != Audience::joinery || found.steps.empty() ||
        !found.steps.back().overflowed)
      return;
    throw InputError(fmt::format(
        "{}: the amounts are too large. In {}, {}", plan_.replay ? "--replay" : "--ops",
        events_json(search_.rules.setting, found.failure.events), found.failure.message));
  }

  std::optional<Counterexample> replay(const History& events) {
    std::optional<Counterexample> found = first_failing_step(events, Quality::given);
    if (const Answer last = found ? Answer() : search_.panel.answer(events);
        last.kind == Answer::Kind::unsupported) {
      throw InputError("the subject does not support the scenario: " + last.message);
    }
    return found;
  }

  std::optional<Counterexample> search_exhaustively(Coverage& coverage) {
    const Answer start = search_.panel.answer({}, Extra::states);
    if (auto failure = search_.rules.judge({}, start))
      return Counterexample{.failure = std::move(*failure)};

    Search search = search_;
    if (!options_.depth && options_.runs != 0) search.deadline = share_of(search.deadline, 2);
    const unsigned depth = options_.depth.value_or(kMaxHistory);
    Ending ending;
    try {
      coverage.pruned = !start.states.empty() && depth > 0;
      if (coverage.pruned) ending = search_states(search, depth, options_.memory << 20U);
    } catch (const UnreliableStates& unreliable) {
      coverage.pruned = false;
      coverage.why_not_pruned = unreliable.cause;
      search.progress.restart();
    }
    if (!coverage.pruned) ending = enumerate_histories(search, depth);
    coverage.exhaustive_limit = ending.limit;
    if (!ending.failure) return std::nullopt;
    return confirmed(*ending.failure, Quality::shortest);
  }

  std::optional<Counterexample> search_at_random(Coverage& coverage) {
    const std::uint64_t runs = options_.runs.value_or(std::numeric_limits<std::uint64_t>::max());
    Ending ending = first_failure(search_, random_histories(search_.rules, options_.seed, runs),
                                  search_.progress.runs);
    if (options_.runs) coverage.random_limit = ending.limit;
    if (!ending.failure) return std::nullopt;

    // A failure that came at the last moment is still worth shrinking.
    Progress uncounted;
    const Deadline grace =
        seconds_from_now(std::min(options_.seconds.value_or(0), kDefaultSeconds));
    const bool finished =
        shrink({search_.rules, search_.panel, uncounted, std::max(search_.deadline, grace)},
               *ending.failure);
    const bool is_shortest = ending.failure->events.size() == search_.progress.depth + 1;
    const Quality shrunk = finished ? Quality::shrunk : Quality::partly_shrunk;
    return confirmed(*ending.failure, is_shortest ? Quality::shortest : shrunk);
  }

  std::optional<Counterexample> first_failing_step(const History& events, Quality quality) {
    std::vector<Answer> steps = search_.panel.trace(events);
    for (std::size_t length = 1; length <= steps.size(); ++length) {
      if (auto failure = search_.rules.judge(std::span(events).first(length), steps[length - 1])) {
        steps.resize(length);
        return Counterexample{
            .failure = std::move(*failure), .quality = quality, .steps = std::move(steps)};
      }
    }
    return std::nullopt;
  }

  // Often enough that a coin's toss is unlikely to pass for a rule; once if it may be a hang.
  Counterexample confirmed(const Failure& failure, Quality quality) {
    for (int repeats = failure.property == Property::error ? 1 : 16;;) {
      std::optional<Counterexample> again = first_failing_step(failure.events, quality);
      if (!again || again->failure.events != failure.events) {
        throw InputError(fmt::format(
            "a counterexample did not repeat. The same history must always give the same answer: "
            "random ids, wall clocks, anything kept between requests and unflushed answers break "
            "this.\nThe history: {}\nThe first time: {}",
            printable(events_json(search_.rules.setting, failure.events), 4000), failure.message));
      }
      if (--repeats == 0) return std::move(*again);
    }
  }

  const Plan& plan_;
  const CheckOptions& options_;
  Search search_;
};

}  // namespace

Outcome run_check(const Plan& plan, const Subject& subject, Progress& progress) {
  const Deadline deadline =
      plan.options.seconds ? seconds_from_now(*plan.options.seconds) : Deadline::max();
  Panel panel(excusing_misuse(subject, plan.modes.front().type), plan.modes.front().setting,
              plan.options.jobs);
  Outcome outcome{.plan = &plan};
  for (const Rules& rules : plan.modes) {
    // A depth that was asked for gets all the time that it needs.
    const std::size_t shares = plan.options.depth ? 1 : plan.modes.size() - outcome.modes.size();
    outcome.modes.push_back({.rules = &rules});
    outcome.counterexample = ModeCheck(plan, {rules, panel, progress, share_of(deadline, shares)})
                                 .run(outcome.modes.back());
    if (outcome.counterexample || interrupt_requested) break;
  }
  return outcome;
}

}  // namespace joinery::checker
