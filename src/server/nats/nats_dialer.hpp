#pragma once

#include "keyspace/keyspace.hpp"
#include "server/nats/nats_connection.hpp"
#include "server/net/certificates.hpp"

namespace joinery::server {

/// Opens a connection to any one of NATS's servers. It tries them in random order, with a time
/// limit on each step, and remembers where a server wants TLS's handshake.
class NatsDialer {
 public:
  /// Throws `std::invalid_argument` if a file cannot be used.
  NatsDialer(Loop& loop, Certificates& certificates, const NatsOptions& options,
             const std::string& member, std::function<void()> wake);

  /// The connection will be subscribed to these.
  void begin(std::vector<std::string> subjects, keyspace::Random& random);

  /// Null until one is open. Throws `NatsFailure` once every server has failed.
  std::unique_ptr<NatsConnection> resume(keyspace::Milliseconds now);

  void cancel() { connection_.reset(); }

 private:
  using Step = NatsConnection::Step;
  using TlsMode = NatsConnection::TlsMode;

  struct Host {
    NatsUrl url;
    TlsMode tls_mode;  // The one that last got as far as a greeting.
    Tls tls;
    int timeouts = 0;  // Each makes the next attempt more patient, in case the line is only slow.
    std::string problem;
  };

  struct Attempt {
    Host* server;
    TlsMode tls_mode;
  };

  const Tls& tls_of(Host& server) const;
  void dial(const Attempt& attempt);
  std::optional<std::string> failure_at(keyspace::Milliseconds now);
  void give_up_attempt(const std::string& cause);
  [[nodiscard]] std::string problems() const;

  Loop& loop_;
  Certificates& certificates_;
  const NatsOptions& options_;
  std::string client_name_;
  std::function<void()> wake_;
  std::vector<Host> servers_;

  std::vector<std::string> subjects_;
  std::vector<Attempt> attempts_;  // The last is the one under way.
  std::unique_ptr<NatsConnection> connection_;
  Step step_ = Step::dialing;
  keyspace::Milliseconds step_began_at_ = 0;
};

}  // namespace joinery::server
