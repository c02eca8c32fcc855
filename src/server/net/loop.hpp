#pragma once

#include "server/net/socket.hpp"
#include "server/net/tls.hpp"

#include <chrono>

namespace joinery::server {

/// The one thread's event loop. It is all that the server sees of Boost.Asio.
class Loop {
 public:
  Loop();
  ~Loop();

  /// Until `stop`. What a handler throws comes out here.
  void run();
  void stop();

  /// From inside a task: runs one other that is ready, if there is any, and returns whether it did.
  bool poll();

  /// Any thread may call this.
  void post(std::function<void()> task);

  void every(std::chrono::milliseconds period, std::function<void()> task);

  /// For SIGTERM and SIGINT.
  void on_termination(std::function<void()> task);

  /// For each SIGHUP.
  void on_hangup(std::function<void()> task);

  /// Throws `std::invalid_argument` if it cannot.
  void listen(const Address& address, Tls tls, std::function<void(Connection)> accepted);

  /// It connects when it is started.
  Connection dial(const Address& address, const Tls& tls);

  /// Takes over a dialed connection that is open, has no TLS and has nothing under way. The new one
  /// shakes hands when it is started.
  static Connection with_tls(const Connection& plain, const Tls& tls);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace joinery::server
