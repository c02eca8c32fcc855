#include "check/checker.hpp"

#include "check/interrupt.hpp"
#include "check/message.hpp"
#include "check/misuse.hpp"
#include "check/search/constancy.hpp"
#include "check/search/enumeration.hpp"
#include "check/search/independence.hpp"
#include "check/search/random_histories.hpp"
#include "check/search/shrink.hpp"
#include "check/search/state_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace joinery::checker {
namespace {

constexpr std::string_view kValuesVary =
    "\nThe values differ from one replay to the next. A wall clock or random numbers are the "
    "likely cause.";
constexpr std::string_view kNothingChanged =
    "\nNo event changed any value. An update must change its replica in place, not return a new "
    "one.";

// The check of one delivery mode.
class ModeCheck {
  using Quality = Counterexample::Quality;

 public:
  ModeCheck(const Plan& plan, Search search, const Answer& initial)
      : plan_(plan), options_(plan.options), search_(search), initial_(initial) {
    search_.progress.restart();
    search_.progress.initial_values = initial.values;
  }

  std::optional<Counterexample> run(Coverage& coverage) {
    std::optional<Counterexample> found;
    Progress& progress = search_.progress;
    Limit* running = &coverage.exhaustive_limit;
    try {
      found = plan_.replay ? replay(*plan_.replay, coverage) : search_exhaustively(coverage);
      running = &coverage.random_limit;
      if (!found && !plan_.replay) {
        progress.drop_unfinished_depth();
        if (options_.runs != 0) found = search_at_random(coverage);
        if (!found) refuse_an_empty_pass();
      }
    } catch (const Interrupted&) {
      *running = Limit::interrupt;
      if (coverage.exhaustive_limit == Limit::interrupt) progress.drop_unfinished_depth();
    }
    coverage.depth = progress.depth;
    coverage.states = progress.states;
    coverage.runs = progress.runs;
    coverage.skipped = progress.skipped;
    if (found) refuse_overflow(*found);
    return found;
  }

 private:
  void refuse_an_empty_pass() const {
    const Progress& progress = search_.progress;
    if (progress.depth == 0 && progress.runs == 0) return;  // It is unfinished, and no pass.
    if (progress.skipped > 0 && !progress.saw_an_update) {
      throw InputError(
          "nothing was checked: the subject answered \"unsupported\" to every history with an "
          "update");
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
        events_json(search_.rules.setting, found.failure.events), found.failure.message));
  }

  std::optional<Counterexample> replay(const History& events, Coverage& coverage) {
    std::vector<Answer> steps = search_.panel.trace(events, search_.deadline);
    const Answer last = steps.empty() ? initial_ : steps.back();
    const bool is_whole = steps.size() == events.size();
    if (auto found = first_failing_step(events, std::move(steps), Quality::given)) return found;
    if (!is_whole) {
      coverage.exhaustive_limit = Limit::time;
    } else if (last.kind == Answer::Kind::unsupported) {
      throw InputError("the subject does not support the scenario: " + last.message);
    }
    return std::nullopt;
  }

  std::optional<Counterexample> search_exhaustively(Coverage& coverage) {
    if (auto failure = search_.rules.judge({}, initial_)) {
      if (initial_.has_values() && search_.panel.answer({}).values != initial_.values)
        failure->message += kValuesVary;
      return Counterexample{.failure = std::move(*failure)};
    }

    Search search = search_;
    if (!options_.depth && options_.runs != 0) search.deadline = share_of(search.deadline, 2);
    const unsigned depth = options_.depth.value_or(kMaxHistory);
    Ending ending;
    try {
      coverage.pruned = !initial_.states.empty() && depth > 0;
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

  [[nodiscard]] std::optional<Counterexample> first_failing_step(const History& events,
                                                                 std::vector<Answer> steps,
                                                                 Quality quality) const {
    for (std::size_t length = 1; length <= steps.size(); ++length) {
      if (auto failure = search_.rules.judge(std::span(events).first(length), steps[length - 1])) {
        steps.resize(length);
        return Counterexample{
            .failure = std::move(*failure), .quality = quality, .steps = std::move(steps)};
      }
    }
    return std::nullopt;
  }

  // Often enough that a coin's toss is unlikely to pass for a rule, if there is time; once if it
  // may be a hang.
  Counterexample confirmed(const Failure& failure, Quality quality) {
    constexpr int kRepeats = 16;
    const Deadline deadline = std::max(search_.deadline, seconds_from_now(1));
    Counterexample found = repeated(failure, quality);
    if (failure.property == Property::error) return found;
    bool varies = false;
    for (int repeats = 1; repeats < kRepeats && Clock::now() < deadline; ++repeats) {
      varies |= repeated(failure, quality).steps.back().values != found.steps.back().values;
    }
    const auto is_unchanged = [&](const Answer& step) { return step.values == initial_.values; };
    if (varies) {
      found.failure.message += kValuesVary;
    } else if (std::ranges::all_of(found.steps, is_unchanged)) {
      found.failure.message += kNothingChanged;
    }
    return found;
  }

  Counterexample repeated(const Failure& failure, Quality quality) {
    std::optional<Counterexample> again =
        first_failing_step(failure.events, search_.panel.trace(failure.events), quality);
    if (again && again->failure.events == failure.events) return std::move(*again);
    throw InputError(fmt::format(
        "a counterexample did not repeat. The same history must always give the same answer: "
        "random ids, wall clocks, anything kept between requests and unflushed answers break "
        "this.\nThe history: {}\nThe first time: {}",
        printable(events_json(search_.rules.setting, failure.events), 4000), failure.message));
  }

  const Plan& plan_;
  const CheckOptions& options_;
  Search search_;
  const Answer& initial_;  // To the empty history.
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
    outcome.counterexample =
        ModeCheck(plan, {rules, panel, progress, share_of(deadline, shares)}, *initial)
            .run(outcome.modes.back());
    if (outcome.counterexample || interrupt_requested) break;
  }
  return outcome;
}

}  // namespace joinery::checker
