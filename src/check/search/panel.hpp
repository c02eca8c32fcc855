#pragma once

#include "check/subjects/subject.hpp"
#include "check/trace.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace joinery::checker {

/// Chooses a history's next event, knowing the answers so far. Nothing ends it.
using Continuation = std::function<std::optional<Event>(const Trace&)>;

/// A history to ask about. One with a continuation is a *walk*: it is asked about again after each
/// event that is added, for as long as the subject gives values.
struct Trial {
  Trace trace;
  Continuation more;
};

/// The walk that begins after the trace, whose last event has been answered.
Trial walk(Trace start, Continuation more);

/// Thrown when the subject first makes a further delta, at the end of this history. Decide with
/// `Panel::heed_further_deltas` whether it is one.
struct FirstFurtherDelta {
  History events;
};

/// Several sessions of one subject, each kept busy by its own thread.
class Panel {
 public:
  /// An answer, which the trace has recorded.
  struct Heard {
    std::uint64_t trial;
    const Trace& trace;
    Answer& answer;
    bool ends_the_trial;
  };

  /// Gives the next trial, or nothing at the end. It is called by one thread at a time.
  using Source = std::function<std::optional<Trial>()>;
  /// Is called from any of the threads. Returning false ends the run, once every earlier trial has
  /// been heard.
  using Listener = std::function<bool(const Heard&)>;

  /// The setting must outlive the panel.
  Panel(const Subject& subject, const Setting& setting, unsigned jobs);
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;
  ~Panel();

  [[nodiscard]] std::size_t jobs() const { return jobs_.size(); }

  /// Starts all the sessions at once. Returns the answer to the empty history, with states, or
  /// nothing if the deadline came first.
  std::optional<Answer> start(Deadline deadline);

  /// Returns false if the deadline came before the end, or would during the next answer. An answer
  /// that runs past it unexpectedly is waited for, so that a subject that hangs is never taken for
  /// one that passed.
  bool run(const Source& source, Extra extra, const Listener& listener, Deadline deadline);

  /// One answer, from the first session, which replays the history from nothing.
  Answer answer(const History& events, Extra extra = Extra::none);
  Answer answer_in(const Setting& other, const History& events, Extra extra = Extra::none);
  /// With reports, about a history that may have grown since it was last asked about.
  Answer answer_again(const std::shared_ptr<const History>& history);

  /// Whether `run` uses the replicas that an adapter keeps, rather than replay each history.
  [[nodiscard]] bool forks() const { return forks_; }
  void stop_forking() { forks_ = false; }

  [[nodiscard]] bool heeds_further_deltas() const { return heeds_further_.value_or(false); }
  void heed_further_deltas(bool heeds) { heeds_further_ = heeds; }

 private:
  class Run;

  struct Job {
    std::unique_ptr<Session> session;
    std::size_t window = 1;  // How many questions to keep unanswered.
  };

  Answer receive(Session& session, const History& events) const;

  const Setting& setting_;
  std::vector<Job> jobs_;
  bool forks_ = false;
  std::optional<bool> heeds_further_;
};

/// Adds the answer to the trace whose last event it is about.
void record(Trace& trace, const Answer& answer);

}  // namespace joinery::checker
