#pragma once

#include "server/options.hpp"

#include <deque>
#include <functional>
#include <memory>

namespace joinery::server {

/// One connection to NATS after another. No call blocks: libnats, whose calls may, has a thread to
/// itself. It never reconnects on its own, so that nothing is lost unnoticed.
class NatsClient {
 public:
  struct Event {
    enum class Kind : std::uint8_t { opened, message, closed };

    Kind kind;
    std::size_t number = 0;  ///< If opened, the limit on a payload. Of a message, its subscription.
    std::string subject;
    std::string reply;
    std::string data;  ///< If closed, the cause.

    // From its headers.
    std::string status;
    std::string last_delivered;
    std::string stalled_on;
  };

  /// `wake` is called, on any thread, when there are events. Throws `std::invalid_argument` if a
  /// file cannot be used.
  NatsClient(const NatsOptions& options, const std::string& name, std::function<void()> wake);
  ~NatsClient();

  /// Connects, and subscribes to these.
  void open(std::vector<std::string> subjects);

  void publish(std::string subject, std::string reply, std::string data);

  /// No more events of that connection follow.
  void close();

  std::deque<Event> take_events();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace joinery::server
