#include "server/nats/nats_url.hpp"

#include <stdexcept>

namespace joinery::server {

NatsUrl NatsUrl::parse(std::string_view url) {
  if (url.starts_with("nats://") || url.starts_with("tls://"))
    url.remove_prefix(url.find("//") + 2);
  const std::size_t sign = url.rfind('@');
  const std::optional<Address> address = Address::parse(url.substr(sign + 1), 4222);
  if (!address || url.find("://") != std::string_view::npos)
    throw std::invalid_argument("--nats: a URL is not one such as nats://user:password@host:4222");
  if (sign == std::string_view::npos) return {*address};

  const std::string_view secret = url.substr(0, sign);
  const std::size_t colon = secret.find(':');
  Login login{percent_decoded(secret.substr(0, colon))};
  if (colon != std::string_view::npos && colon + 1 < secret.size())
    login.password = percent_decoded(secret.substr(colon + 1));
  return {*address, std::move(login)};
}

}  // namespace joinery::server
