#pragma once

#include "server/nats/nats_protocol.hpp"
#include "server/net/loop.hpp"

#include <deque>

namespace joinery::server {

/// One connection to one NATS server, on the node's own loop. It has no time limits of its own.
///
/// libnats 3.4 would not do: it blocks in a TLS handshake with no time limit, names no host there,
/// and lets no other code do the handshake for it.
class NatsConnection {
 public:
  /// It goes dialing, greeting, handshake, login, open. With no TLS there is no handshake, and with
  /// TLS first the handshake comes before the greeting.
  enum class Step : std::uint8_t { dialing, greeting, handshake, login, open };

  enum class TlsMode : std::uint8_t {
    if_required,     ///< By the server's greeting.
    after_greeting,  ///< NATS's usual way.
    first,           ///< For `handshake_first`, and for proxies that route by the host's name.
  };

  struct Settings {
    Address address;
    nats::Identity identity;
    TlsMode tls_mode;
    std::function<Tls()> tls;
    std::vector<std::string> subjects;  ///< A message's subscription is an index into these.
  };

  /// `wake` is called, from the loop, when there is something to look at.
  NatsConnection(Loop& loop, Settings settings, std::function<void()> wake);
  NatsConnection(const NatsConnection&) = delete;
  NatsConnection& operator=(const NatsConnection&) = delete;

  [[nodiscard]] Step step() const { return step_; }
  [[nodiscard]] bool has_been_greeted() const { return greeting_.has_value(); }

  /// Why it has ended, if it has.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

  // Once it is open. What is published leaves by the next `flush`.
  [[nodiscard]] std::size_t max_payload() const { return greeting_->max_payload; }
  std::deque<nats::Message> take_messages();
  void publish(std::string_view subject, std::string_view reply, std::string_view data);
  void flush();

 private:
  void start();
  void go_on_when_opened();
  void read();
  void take(nats::Operation operation);
  void take_greeting(nats::Greeting greeting);
  void begin_handshake();
  void log_in();
  void receive();
  void guarded(void (NatsConnection::*action)());
  void fail(std::string cause);

  Settings settings_;
  std::function<void()> wake_;
  std::optional<Connection> connection_;
  Step step_ = Step::dialing;
  bool has_tls_ = false;
  std::optional<nats::Greeting> greeting_;
  std::optional<std::string> failure_;
  std::string leaving_;
  std::deque<nats::Message> messages_;
  std::size_t queued_bytes_ = 0;
};

}  // namespace joinery::server
