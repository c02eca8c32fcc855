#pragma once

#include "check/subjects/subject.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace joinery::checker {

/// A history to ask about after each of its events, or only after the last.
struct Trial {
  History events;
  bool every_step = false;
};

/// Several sessions of one subject, each kept busy by its own thread.
class Panel {
 public:
  /// Gives the next trial, or nothing at the end. It is called by one thread at a time.
  using Source = std::function<std::optional<Trial>()>;
  /// Gets each answer with its trial's number, from any of the threads. Returning false ends the
  /// run, once every earlier trial has been heard.
  using Listener = std::function<bool(std::uint64_t trial, const Question&, Answer&)>;

  /// The setting must outlive the panel.
  Panel(const Subject& subject, const Setting& setting, unsigned jobs);
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;
  ~Panel();

  [[nodiscard]] std::size_t jobs() const { return seats_.size(); }

  /// Starts all the sessions at once. Returns the answer to the empty history, with states, or
  /// nothing if the deadline came first.
  std::optional<Answer> start(Deadline deadline);

  /// Returns false if the deadline came before the end, or would during the next answer. An answer
  /// that runs past it unexpectedly is waited for, so that a subject that hangs is never taken for
  /// one that passed.
  bool run(const Source& source, Extra extra, const Listener& listener, Deadline deadline);

  /// One answer, from the first session.
  Answer answer(const History& events, Extra extra = Extra::none);
  /// The answer after each event, with reports. It ends early at an error, or at the deadline.
  std::vector<Answer> trace(const History& events, Deadline deadline = Deadline::max());

 private:
  class Run;

  struct Seat {
    std::unique_ptr<Session> session;
    std::size_t window = 1;  // How many questions to keep unanswered.
  };

  const Setting& setting_;
  std::vector<Seat> seats_;
};

/// The trials of a list, in order. The list must outlive the source.
Panel::Source each_of(const std::vector<History>& histories, bool every_step);

}  // namespace joinery::checker
