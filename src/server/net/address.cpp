#include "server/net/address.hpp"

#include "commands/address_text.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <unistd.h>
#include <boost/asio/ip/address.hpp>

#include <algorithm>
#include <charconv>

namespace joinery::server {

std::optional<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string host = commands::host_in(text);
  const bool is_bracketed = host.size() < colon;
  const auto is_allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' || c == '_' ||
           (is_bracketed && (c == ':' || c == '%'));
  };
  if (host.empty() || host.size() > 253 || !std::ranges::all_of(host, is_allowed))
    return std::nullopt;

  Address address{host};
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), address.port);
  if (error != std::errc() || end != text.end() || address.port == 0) return std::nullopt;
  return address;
}

std::optional<Address> Address::parse(std::string_view text, std::uint16_t usual_port) {
  const std::optional<Address> whole = parse(text);
  return whole ? whole : parse(std::string(text) + ':' + std::to_string(usual_port));
}

std::string Address::text() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' +
         std::to_string(port);
}

std::string percent_encoded(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("-_.:/{}").find(c) != std::string_view::npos;
    text += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return text;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape =
        text[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

bool is_loopback(const std::string& host) {
  boost::system::error_code error;
  const auto address = boost::asio::ip::make_address(host, error);
  return error ? host == "localhost" : address.is_loopback();
}

bool is_ip_address(const std::string& host) {
  boost::system::error_code error;
  std::ignore = boost::asio::ip::make_address(host, error);
  return !error;
}

bool is_local(const std::string& ip) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(ip.c_str(), nullptr, &hints, &found) != 0) return false;
  const int probe = socket(found->ai_family, found->ai_socktype, 0);
  const bool is_bound = probe >= 0 && bind(probe, found->ai_addr, found->ai_addrlen) == 0;
  if (probe >= 0) close(probe);
  freeaddrinfo(found);
  return is_bound;
}

}  // namespace joinery::server
