#pragma once

#include "server/net/address.hpp"

namespace joinery::server {

struct NatsUrl {
  /// With no password, `user` is a token.
  struct Login {
    std::string user;
    std::optional<std::string> password;
  };

  Address address;
  std::optional<Login> login;

  /// Reads `[nats://|tls://][user:password@|token@]host[:port]`. Throws `std::invalid_argument`,
  /// which does not quote the URL, since that may hold a password.
  static NatsUrl parse(std::string_view url);
};

}  // namespace joinery::server
