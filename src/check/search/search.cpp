#include "check/search/search.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace joinery::checker {

void Progress::restart() {
  depth = 0;
  states = runs = skipped = 0;
  finished_states_ = finished_skipped_ = 0;
  saw_an_update = saw_a_change = saw_the_clock_read = false;
}

void Progress::count(const Panel::Heard& heard) {
  const Answer& answer = heard.answer;
  if (answer.kind == Answer::Kind::unsupported) {
    ++skipped;
  } else if (!saw_an_update &&
             std::ranges::count(heard.trace.events(), Event::Kind::update, &Event::kind) > 0) {
    saw_an_update = true;
  }
  if (answer.is_timed && !saw_the_clock_read) saw_the_clock_read = true;
  if (!saw_a_change && answer.has_values() && answer.values != initial_values) saw_a_change = true;
}

void Progress::finish_depth(unsigned length) {
  depth = length;
  finished_states_ = states;
  finished_skipped_ = skipped;
}

void Progress::drop_unfinished_depth() {
  states = finished_states_;
  skipped = finished_skipped_;
}

Ending first_failure(const Search& search, const Panel::Source& trials,
                     std::atomic<std::uint64_t>& held,
                     const std::function<void(const Panel::Heard&)>& observe) {
  std::mutex mutex;
  std::map<std::uint64_t, Failure> failures;
  const std::uint64_t held_before = held;
  const auto hear = [&](const Panel::Heard& heard) {
    search.progress.count(heard);
    std::optional<Failure> failure = search.rules.judge(heard.trace, heard.answer);
    if (!failure) {
      if (observe) observe(heard);
      if (heard.ends_the_trial) ++held;
      return true;
    }
    const std::scoped_lock lock(mutex);
    failures.emplace(heard.trial, std::move(*failure));
    return false;
  };
  const bool in_time = search.panel.run(trials, Extra::none, hear, search.deadline);
  if (failures.empty()) return {.limit = in_time ? Limit::none : Limit::time};
  held = held_before + failures.begin()->first;  // Not the later ones that another job got to.
  return {.failure = std::move(failures.begin()->second)};
}

Replay replay_history(const Search& search, const History& events) {
  Replay replay;
  Trace trace = search.start;
  const auto history = std::make_shared<History>();
  for (const Event& event : events) {
    replay.misfit = search.rules.misfit(trace, event);
    if (!replay.misfit.empty() || Clock::now() > search.deadline) break;
    trace.add(event);
    *history = trace.events();
    const Answer& answer = replay.steps.emplace_back(search.panel.answer_again(history));
    record(trace, answer);
    replay.failure = search.rules.judge(trace, answer);
    if (replay.failure || (!answer.has_values() && trace.keeps_reads())) break;
  }
  return replay;
}

}  // namespace joinery::checker
