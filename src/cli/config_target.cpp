#include "cli/config_target.hpp"

#include "check/message.hpp"
#include "cli/config.hpp"

#include <algorithm>

namespace joinery::cli {
namespace {

// A node that listens everywhere is reached on loopback.
std::string host_for(const std::string& bind) {
  const std::size_t start = std::min(bind.find_first_not_of(" ,"), bind.size());
  const std::string host = bind.substr(start, bind.find_first_of(" ,", start) - start);
  if (host == "0.0.0.0") return "127.0.0.1";
  return host == "::" ? "::1" : host;
}

std::uint16_t port_in(const std::string& text) {
  const auto address = server::Address::parse("host:" + text);
  if (!address) throw checker::InputError(checker::in_quotes(text) + " is not a port");
  return address->port;
}

}  // namespace

admin::Target target_in_config(const std::string& path, bool needs_password) {
  admin::Target target;
  server::TlsFiles node;
  const auto take = [&](std::string_view key, const std::string& value) {
    if (key == "bind") target.address.host = host_for(value);
    if (key == "port") target.address.port = port_in(value);
    if ((key == "password" || key == "requirepass") && needs_password) target.password = value;
    if (key == "password-file" && needs_password) target.password = read_secret(value);
    if (key == "tls-cert" || key == "tls-cert-file") node.certificate = value;
    if (key == "tls-key" || key == "tls-key-file") node.key = value;
    if (key == "tls-ca" || key == "tls-ca-cert-file") node.authority = value;
  };
  for (const ConfigKey& setting : read_config(path)) {
    if (setting.values.empty()) continue;
    checker::at_place(setting.place, [&] { take(setting.key, setting.values.front()); });
  }
  target.uses_tls = !node.certificate.empty();
  target.pinned_certificate = node.certificate;
  // A node that asks its clients for certificates is shown its own.
  if (!node.authority.empty()) target.tls = {node.certificate, node.key, ""};
  return target;
}

}  // namespace joinery::cli
