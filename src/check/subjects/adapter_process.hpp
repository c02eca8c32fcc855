#pragma once

#include "check/deadline.hpp"
#include "check/scenario.hpp"
#include "check/subjects/child_process.hpp"

#include <deque>

namespace joinery::checker {

/// An adapter's command, which answers each line with a line. It is started when it is first
/// needed, and again after it has crashed or hung.
class AdapterProcess {
 public:
  struct Request {
    std::string line;
    const Setting* setting = nullptr;
    bool is_empty_history = false;
  };

  struct Reply {
    std::string text;  ///< The line, or why there is none.
    bool is_missing = false;
  };

  AdapterProcess(std::string command, Seconds timeout);

  void send(Request request);
  /// Returns false if the deadline came first.
  bool await_start(Deadline deadline);
  /// To the oldest request. Throws `InputError` if the command cannot be started.
  Reply receive();
  /// Drops the replies that are still to come. That may start the command afresh.
  void forget();

 private:
  using Status = ChildProcess::Status;

  void launch();
  [[nodiscard]] bool may_be_starting() const;
  void discard_unwanted(Seconds patience);
  void catch_up();
  void write(const Request& request);
  std::string give_up(Status status, const Request& request);
  [[nodiscard]] bool survives_the_empty_history(const Setting& setting) const;
  [[nodiscard]] std::string why_it_is_silent(const Request& request) const;
  std::string why_it_ended();

  std::string command_;
  Seconds timeout_;
  Seconds start_timeout_;
  Seconds start_time_{0};  // How long the first reply took.
  std::optional<ChildProcess> process_;
  Deadline launched_;
  bool is_starting_ = false;
  std::size_t unwanted_ = 0;      // Replies still to come, to requests that were forgotten.
  std::deque<Request> requests_;  // Unanswered.
  std::size_t written_ = 0;
  bool has_answered_ = false;
};

}  // namespace joinery::checker
