#include "server/exposure.hpp"

#include "server/nats/nats_url.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace joinery::server {
namespace {

void refuse_open_nats(const Options& options, const NatsUrl& url) {
  const bool is_guarded =
      url.login || !options.nats.credentials.empty() || !options.nats.tls.certificate.empty();
  if (is_guarded || options.no_peer_auth || is_loopback(url.address.host)) return;
  throw std::invalid_argument(
      fmt::format("--nats: {} is beyond loopback, and so needs a password, --nats-credentials or "
                  "--nats-tls-cert; on a network that you trust, --no-peer-auth waives that",
                  url.address.host));
}

}  // namespace

std::optional<std::string> exposure(const Options& options, const std::string& host) {
  const bool is_guarded = !options.peer_secret.empty() || !options.peer_tls.certificate.empty();
  if (is_guarded || options.no_peer_auth || is_loopback(host)) return std::nullopt;
  return fmt::format(
      "links on {} go beyond loopback, and so need --peer-secret or --peer-tls-cert; "
      "on a network that you trust, --no-peer-auth waives that",
      host);
}

void refuse_exposure(const Options& options, bool needs_no_login) {
  for (const std::string& url : options.nats.urls) refuse_open_nats(options, NatsUrl::parse(url));
  const bool is_guarded = !needs_no_login || !options.tls.authority.empty() || options.no_password;
  for (const std::string& host : options.bind) {
    if (is_guarded || is_loopback(host)) continue;
    throw std::invalid_argument(
        fmt::format("--bind {} goes beyond loopback, and so needs a password (--password-file, "
                    "JOINERY_PASSWORD, --password or the user default in --acl-file); on a network "
                    "that you trust, --no-password waives that",
                    host));
  }
  std::vector<std::string> hosts =
      options.peer_port == 0 ? std::vector<std::string>() : options.peer_bind;
  for (const auto& peer : options.peers) {
    if (const std::optional<Address> address = Address::parse(peer.second))
      hosts.push_back(address->host);
  }
  for (const std::string& host : hosts) {
    if (const auto problem = exposure(options, host)) throw std::invalid_argument(*problem);
  }
}

}  // namespace joinery::server
