#pragma once

#include "server/net/address.hpp"
#include "server/net/inbox.hpp"

#include <functional>
#include <memory>
#include <string>

namespace joinery::server {

/// One connection, with or without TLS. No call blocks, and no event comes from inside a call.
class Socket {
 public:
  struct Events {
    std::function<void()> opened;    ///< Only now may it receive and send.
    std::function<void()> received;  ///< There is more in the inbox.
    std::function<void()> sent;      ///< Some or all of what was being sent has left.
    /// With no cause, the other end has only finished sending, and may still be reading.
    std::function<void(const std::string& cause)> ended;
  };

  virtual ~Socket() = default;

  virtual void start(Events events) = 0;

  /// Asks for one `received`, unless that is already asked for.
  virtual void receive() = 0;

  /// Takes the bytes, and leaves the string empty. Nothing may be unsent.
  virtual void send(std::string& bytes) = 0;
  [[nodiscard]] virtual std::size_t unsent() const = 0;

  /// Tells the other end that nothing more will come.
  virtual void finish_sending() = 0;

  /// No event follows.
  virtual void close() = 0;

  [[nodiscard]] virtual int descriptor() = 0;
  [[nodiscard]] virtual Address remote() const = 0;
  [[nodiscard]] virtual Address local() const = 0;

  /// Whether the other end has shown a certificate with that name.
  [[nodiscard]] virtual bool is_certified_as(std::string_view /*name*/) { return false; }

  Inbox inbox;
};

/// Owns a socket, and closes it.
class Connection {
 public:
  explicit Connection(std::shared_ptr<Socket> socket) : socket_(std::move(socket)) {}
  Connection(Connection&&) = default;
  ~Connection() {
    if (socket_) socket_->close();
  }

  Socket* operator->() const { return socket_.get(); }

 private:
  std::shared_ptr<Socket> socket_;  // What is under way holds it too.
};

}  // namespace joinery::server
