#pragma once

// The text of NATS's client protocol, as far as a member uses it. No I/O.

#include "server/nats/nats_url.hpp"

#include <variant>

namespace joinery::server::nats {

/// `INFO`, with which a server greets a client.
struct Greeting {
  bool requires_tls = false;
  bool offers_tls = false;
  std::size_t max_payload = 0;
  std::string nonce;
};

struct Message {
  std::size_t subscription = 0;
  std::string subject;
  std::string reply;
  std::string data;

  // From its headers.
  std::string status;
  std::string last_delivered;
  std::string stalled_on;
};

struct Ping {};
struct Pong {};

using Operation = std::variant<Greeting, Message, Ping, Pong>;

/// Takes the first operation off `input`, unless that has not all come. Throws `NatsFailure` for
/// the server's `-ERR`, and for what is malformed or too long.
std::optional<Operation> take_operation(std::string_view& input);

/// Who a client says that it is.
struct Identity {
  std::string name;
  std::optional<NatsUrl::Login> login;
  std::string credentials_file;
};

/// `CONNECT`. Throws `NatsFailure` if the credentials cannot be used.
void append_login(std::string& output, const Identity& identity, const Greeting& greeting,
                  bool has_tls);
void append_subscription(std::string& output, std::string_view subject, std::size_t number);
void append_publication(std::string& output, std::string_view subject, std::string_view reply,
                        std::string_view data);

inline constexpr std::string_view kPing = "PING\r\n";
inline constexpr std::string_view kPong = "PONG\r\n";

}  // namespace joinery::server::nats
