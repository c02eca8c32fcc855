#pragma once

// What the searches share.

#include "check/rules.hpp"
#include "check/search/panel.hpp"

#include <atomic>
#include <cstdint>
#include <optional>

namespace joinery::checker {

/// What cut a search short.
enum class Limit : std::uint8_t { none, time, memory, interrupt };

/// How far a search has got. Another thread may read it meanwhile.
struct Progress {
  std::atomic<unsigned> depth = 0;        ///< Every history of up to this many events held.
  std::atomic<std::uint64_t> states = 0;  ///< Distinct states, or histories if there is no pruning.
  std::atomic<std::uint64_t> runs = 0;    ///< Random histories that held.
  std::atomic<std::uint64_t> skipped = 0;   ///< Histories that the subject does not support.
  std::atomic<bool> saw_an_update = false;  ///< The subject supported some history with an update.
  std::atomic<bool> saw_a_change = false;   ///< Some answer's values were not the initial ones.
  std::atomic<bool> saw_the_clock_read = false;
  std::vector<Value> initial_values;  ///< Set before the search begins.

  void restart();
  void count(const Panel::Heard& heard);
  void finish_depth(unsigned length);
  /// Takes the counts back to where they were when the last depth was finished.
  void drop_unfinished_depth();

 private:
  std::uint64_t finished_states_ = 0;
  std::uint64_t finished_skipped_ = 0;
};

struct Search {
  const Rules& rules;
  Panel& panel;
  Progress& progress;
  Deadline deadline;
  const Trace& start;  ///< The empty history.
};

/// How a search ended: with a failure, at a limit, or with all that it was asked to try.
struct Ending {
  std::optional<Failure> failure;
  Limit limit = Limit::none;
};

/// Judges every question of the trials, and ends with the failure of the earliest trial that has
/// one, however many jobs there are. Adds each trial that held to `held`, and shows `observe` each
/// answer that did.
Ending first_failure(const Search& search, const Panel::Source& trials,
                     std::atomic<std::uint64_t>& held,
                     const std::function<void(const Panel::Heard&)>& observe = {});

/// What the subject answers after each event of a history, without forks.
struct Replay {
  std::vector<Answer> steps;  ///< With reports. They end at the first failure, or at the deadline.
  std::optional<Failure> failure;
  std::string misfit;  ///< Why the next event could not be made, if that ended it.
};

Replay replay_history(const Search& search, const History& events);

}  // namespace joinery::checker
