#pragma once

#include "check/deadline.hpp"
#include "check/scenario.hpp"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace joinery::checker {

/// What an answer should hold besides the values, if the subject can give it.
enum class Extra : std::uint8_t { none, reports, states };

/// How a subject that can keep replicas should get to the end of a history.
enum class Route : std::uint8_t {
  replay,  ///< From nothing, as every subject can.
  fork,    ///< From copies of replicas that earlier histories have led to.
  extend,  ///< From the last question with this very `history` object, which has grown since.
};

/// Asks what the replicas read after the first `length` events.
struct Question {
  const Setting* setting = nullptr;
  std::shared_ptr<const History> history;
  std::size_t length = 0;
  Extra extra = Extra::none;
  Route route = Route::replay;

  [[nodiscard]] std::span<const Event> events() const { return std::span(*history).first(length); }
};

struct Answer {
  enum class Kind : std::uint8_t { values, error, unsupported };

  Kind kind = Kind::values;
  bool overflowed = false;          ///< The error is a `std::overflow_error`.
  bool is_timed = false;            ///< The subject read its wall clock.
  bool can_fork = false;            ///< The subject takes steps, as well as whole histories.
  bool has_further = false;         ///< The last event made a further delta.
  std::string violation;            ///< Which of the user's own rules is broken; safe to print.
  std::vector<Value> values;        ///< By replica.
  std::vector<Value> reports;       ///< By replica, or empty.
  std::vector<std::string> states;  ///< By replica, or empty.
  std::string message;              ///< Why there are no values; safe to print.

  [[nodiscard]] bool has_values() const { return kind == Kind::values; }
};

/// A line to one running copy of an implementation. Answers come in the order of the questions.
class Session {
 public:
  virtual ~Session() = default;

  /// Does not wait. The question's setting must outlive the session.
  virtual void ask(Question question) = 0;
  /// Whether it works on questions before their answers are waited for.
  [[nodiscard]] virtual bool is_pipelined() const { return false; }
  /// After the first question, waits for the subject to start. Returns false if the deadline came
  /// first. Without this call, `receive` does the waiting.
  virtual bool await_start(Deadline /*deadline*/) { return true; }
  /// Throws `InputError` if the subject breaks the protocol.
  virtual Answer receive() = 0;
  /// Drops the answers that are still to come, without waiting for slow ones.
  virtual void forget() = 0;

  Answer answer(Question question) {
    ask(std::move(question));
    return receive();
  }
};

/// An implementation to replay histories on. Each call opens an independent session.
using Subject = std::function<std::unique_ptr<Session>()>;

/// The answer after all of the events, with reports.
Answer replay(Session& session, const Setting& setting, const History& events);

/// The answer after each event, with reports. It ends early at an error.
std::vector<Answer> trace(Session& session, const Setting& setting, const History& events);
void trace(Session& session, const Setting& setting, const History& events,
           const std::function<void(std::size_t index, const Answer& after)>& visit);

}  // namespace joinery::checker
