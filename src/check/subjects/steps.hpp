#pragma once

#include "check/subjects/subject.hpp"
#include "check/wall_clock.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <atomic>
#include <mutex>
#include <tuple>

namespace joinery::checker {

/// One replica after one event, as an adapter that can fork keeps it. It follows from the replica
/// before the event and from the message that it got, whatever happened elsewhere meanwhile.
struct Step {
  std::uint32_t id = 0;
  std::shared_ptr<Step> before;  ///< Null for a new replica.
  std::shared_ptr<Step> source;  ///< The replica that it merged, or the step that made its delta.
  Event event;
  Milliseconds time{0};

  std::atomic<bool> is_answered = false;
  Answer answer;  ///< About its one replica.
};

using Steps = std::vector<std::shared_ptr<Step>>;

/// The steps of one history.
struct StepPath {
  /// The `source` of a step for this event, if it came next.
  [[nodiscard]] std::shared_ptr<Step> source_of(const Event& event) const;
  void add(std::shared_ptr<Step> step);

  /// Whether a step that has been answered has no value, so that nothing follows from it.
  [[nodiscard]] bool has_ended() const;
  /// Every step up to such a one must have been answered.
  [[nodiscard]] Answer answer(Extra extra) const;

  Steps steps;   ///< Those that create the replicas, and then one for each event.
  Steps latest;  ///< By replica.
  std::size_t updates = 0;
};

/// The steps that a subject's sessions have asked about, so that none is asked about twice.
/// Histories that differ in the order of independent events have the same steps. Any thread may use
/// it.
class StepTree {
 public:
  /// The path of the history, as far as the first step that is known to have failed.
  StepPath path_of(std::size_t replicas, std::span<const Event> events);

  /// Adds steps to a path that shares none: those that create the replicas, if it has none, and
  /// those of the events that it lacks.
  void extend_unshared(StepPath& path, std::size_t replicas, std::span<const Event> events);

  /// The first answer to a step stands.
  void set_answer(Step& step, Answer answer);

 private:
  // The step before, the event's kind, its source or operand, and the time.
  using Key = std::tuple<std::uint32_t, int, std::uint32_t, std::int64_t>;

  std::shared_ptr<Step> new_step(const StepPath& path, const Event& event);
  std::shared_ptr<Step> shared_step(const StepPath& path, const Event& event);

  std::mutex mutex_;
  std::uint32_t last_id_ = 0;
  std::size_t bytes_ = 0;
  Steps created_;
  boost::unordered_flat_map<Key, std::shared_ptr<Step>> steps_;
};

}  // namespace joinery::checker
