#include "check/confirmation.hpp"

#include "check/message.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

constexpr std::string_view kValuesVary =
    "\nThe values differ from one replay to the next. A real wall clock or random numbers are the "
    "likely cause.";
constexpr std::string_view kNothingChanged =
    "\nNo event changed any value. An update must change its replica in place, not return a new "
    "one.";

constexpr std::string_view kClockMistaken =
    "\nA `clock` event changed a value, or failed. It is no update: if the adapter's helper is "
    "older than --skew, print a new one with `joinery helper`.";

bool mistakes_a_clock(const Counterexample& found, const std::vector<Value>& initial) {
  const History& events = found.failure.events();
  for (std::size_t index = 0; index < events.size(); ++index) {
    const std::vector<Value>& before = index == 0 ? initial : found.steps[index - 1].values;
    if (events[index].kind == Event::Kind::clock && found.steps[index].values != before)
      return true;
  }
  return false;
}

Counterexample counterexample_in(Replay replay, Counterexample::Quality quality) {
  return {.failure = std::move(replay.failure.value()),
          .quality = quality,
          .steps = std::move(replay.steps)};
}

Replay repeated(Search search, const Failure& failure) {
  search.deadline = Deadline::max();
  Replay again = replay_history(search, failure.events());
  if (again.failure && again.steps.size() == failure.events().size()) return again;
  if (search.panel.forks()) throw UnfaithfulForks();
  throw InputError(fmt::format(
      "a counterexample did not repeat. The same history must always give the same answer: "
      "random ids, real wall clocks, anything kept between requests and unflushed answers break "
      "this.\nThe history: {}\nThe first time: {}",
      printable(events_json(search.rules.setting, failure.events()), 4000), failure.message));
}

}  // namespace

// Often enough that a coin's toss is unlikely to pass for a rule, if there is time; once if it may
// be a hang.
Counterexample confirmed(const Search& search, const Failure& failure,
                         Counterexample::Quality quality) {
  constexpr int kRepeats = 16;
  const Deadline deadline = std::max(search.deadline, seconds_from_now(1));
  Counterexample found = counterexample_in(repeated(search, failure), quality);
  if (!found.steps.back().is_timed && mistakes_a_clock(found, search.progress.initial_values)) {
    found.failure.message += kClockMistaken;
    return found;
  }
  if (failure.property == Property::error) return found;
  bool varies = false;
  for (int repeats = 1; repeats < kRepeats && Clock::now() < deadline; ++repeats)
    varies |= repeated(search, failure).steps.back().values != found.steps.back().values;
  const auto is_unchanged = [&](const Answer& step) {
    return step.values == search.progress.initial_values;
  };
  if (varies) {
    found.failure.message += kValuesVary;
  } else if (std::ranges::all_of(found.steps, is_unchanged)) {
    found.failure.message += kNothingChanged;
  } else {
    found.diagnosis = diagnose(search, found.failure);
  }
  return found;
}

Counterexample diagnosed(const Search& search, Replay replay) {
  Counterexample found = counterexample_in(std::move(replay), Counterexample::Quality::given);
  if (found.failure.property != Property::error) found.diagnosis = diagnose(search, found.failure);
  return found;
}

std::optional<Counterexample> failure_at_the_start(const Search& search, const Answer& initial) {
  std::optional<Failure> failure = search.rules.judge(search.start, initial);
  if (!failure) {
    if (initial.has_values() || search.rules.document() == nullptr) return std::nullopt;
    throw InputError("the subject does not support the empty history: " + initial.message);
  }
  if (initial.has_values() && search.panel.answer({}).values != initial.values)
    failure->message += kValuesVary;
  return Counterexample{.failure = std::move(*failure)};
}

}  // namespace joinery::checker
