#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace joinery::server {

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// Reads "host:port", or "[::1]:port".
  static std::optional<Address> parse(std::string_view text);

  /// The same, where the port may be left out.
  static std::optional<Address> parse(std::string_view text, std::uint16_t usual_port);

  [[nodiscard]] std::string text() const;
};

/// Of a part of a URL.
std::string percent_decoded(std::string_view text);
/// Leaves only letters, digits and a few harmless marks as they are.
std::string percent_encoded(std::string_view bytes);

/// Whether it is a loopback address, or "localhost". It asks no name server.
bool is_loopback(const std::string& host);

bool is_ip_address(const std::string& host);

/// Whether one of this machine's interfaces has this IP address, so that it can be listened on.
bool is_local(const std::string& ip);

}  // namespace joinery::server
