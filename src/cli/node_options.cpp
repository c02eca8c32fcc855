#include "cli/node_options.hpp"

#include "cli/config.hpp"
#include "cli/flags.hpp"
#include "cli/shard_options.hpp"
#include "replication/membership/roster.hpp"
#include "server/net/address.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace joinery::cli {
namespace {

using checker::in_quotes;
using checker::InputError;

void check_tls(const server::TlsFiles& files, const std::string& prefix, bool is_mutual) {
  if (files.certificate.empty() && files.key.empty() && files.authority.empty()) return;
  if (files.certificate.empty() || files.key.empty() || (is_mutual && files.authority.empty())) {
    throw InputError(fmt::format("TLS needs {0}-cert{1} {0}-key{2}", prefix,
                                 is_mutual ? "," : " and",
                                 is_mutual ? " and " + prefix + "-ca" : ""));
  }
}

// Returns the secret that the flags or the file have given so far, if any.
std::string secret_from(const std::string& text, const std::string& file, const std::string& flag) {
  if (file.empty()) return text;
  if (!text.empty())
    throw InputError(fmt::format("both {0} and {0}-file are given; keep one", flag));
  return read_secret(file);
}

std::string or_variable(std::string secret, const char* variable) {
  const char* value = std::getenv(variable);
  return secret.empty() && value != nullptr ? value : std::move(secret);
}

class Resolution {
 public:
  Resolution(Flags& flags, Names given)
      : flags_(flags), options_(flags.options), given_(std::move(given)) {}

  void run();

 private:
  void apply_config();
  void read_etcd();
  void add_member(const std::string& flag, const std::string& name, const std::string& address);
  void read_peers();
  void read_members();

  Flags& flags_;
  server::Options& options_;
  Names given_;
  Names listed_;
};

void Resolution::apply_config() {
  std::vector<Setting> settings = settings_of(flags_);
  std::erase_if(settings, [](const Setting& setting) { return setting.name == "config"; });
  Names in_file;
  for (const ConfigKey& entry : read_config(flags_.config)) {
    checker::at_place(entry.place, [&] {
      const auto setting = std::ranges::find_if(
          settings, [&](const Setting& each) { return each.is_called(entry.key); });
      if (setting == settings.end()) {
        Items names;
        for (const Setting& each : settings) {
          if (!each.group.empty()) names.push_back(each.name);
        }
        throw checker::unknown("key", entry.key, names);
      }
      if (!in_file.insert(setting->name).second)
        throw InputError(setting->name + " is given twice");
      if (!entry.values.empty() && given_.insert(setting->name).second)
        setting->assign(entry.values);
    });
  }
}

void Resolution::read_etcd() {
  server::EtcdOptions& etcd = options_.etcd;
  if (etcd.urls.empty()) {
    if (!etcd.user.empty() || !etcd.tls.authority.empty() || !etcd.tls.certificate.empty())
      throw InputError("the --etcd-... flags need --etcd");
    return;
  }
  if (etcd.user.empty() != etcd.password.empty())
    throw InputError("--etcd-user and its password go together");
  if (etcd.tls.certificate.empty() != etcd.tls.key.empty())
    throw InputError("--etcd-tls-cert and --etcd-tls-key go together");
  etcd.urls = etcd_urls(etcd.urls);
  for (std::string& url : etcd.urls) CLI::detail::trim(url);
}

// Every member may be given the same list, so its own name is passed over.
void Resolution::add_member(const std::string& flag, const std::string& name,
                            const std::string& address) {
  if (!listed_.insert(name).second)
    throw InputError(flag + ": " + in_quotes(name) + " is given twice");
  if (name != options_.name) options_.peers.emplace_back(name, address);
  if (options_.peers.size() >= replication::kMaxMembers) {
    throw InputError(
        fmt::format("{}: a cluster can have at most {} members", flag, replication::kMaxMembers));
  }
}

void Resolution::read_peers() {
  if (!flags_.peers.empty() && !given_.contains("name"))
    throw InputError("--peer needs --name: each member has its own");
  for (const std::string& peer : peer_entries(flags_.peers)) {
    const std::size_t sign = peer.find('=');
    const std::string name = CLI::detail::trim_copy(peer.substr(0, sign));
    const std::string address =
        sign == std::string::npos ? "" : CLI::detail::trim_copy(peer.substr(sign + 1));
    if (!replication::is_member_name(name) ||
        (sign != std::string::npos && !server::Address::parse(address))) {
      throw InputError("--peer: " + in_quotes(peer) +
                       " is not NAME=HOST:PORT, such as b=10.0.0.2:7379");
    }
    add_member("--peer", name, address);
  }
}

void Resolution::read_members() {
  server::NatsOptions& nats = options_.nats;
  if (nats.urls.empty()) {
    if (!flags_.members.empty() || !nats.credentials.empty() || !nats.domain.empty() ||
        nats.uses_tls())
      throw InputError("--members and the --nats-... flags need --nats");
    return;
  }
  if (!flags_.peers.empty() || options_.peer_port != 0 || !options_.peer_secret.empty() ||
      !options_.peer_tls.certificate.empty()) {
    throw InputError(
        "--nats takes the place of --peer, --peer-port, --peer-secret and --peer-tls-...; NATS's "
        "own accounts guard the cluster");
  }
  if (!given_.contains("name")) throw InputError("--nats needs --name: each member has its own");
  if (nats.tls.certificate.empty() != nats.tls.key.empty())
    throw InputError("--nats-tls-cert and --nats-tls-key go together");
  nats.urls = nats_urls(nats.urls);
  for (std::string& url : nats.urls) {
    if (CLI::detail::trim(url).ends_with('/')) url.pop_back();
  }
  for (std::string& name : member_names(flags_.members)) {
    if (const std::string trouble = member_name()(CLI::detail::trim(name)); !trouble.empty())
      throw InputError("--members: " + trouble);
    add_member("--members", name, "");
  }
}

void Resolution::run() {
  struct Secret {
    std::string& text;
    const std::string& file;
    const char* flag;
    const char* variable;
    std::string overriding = {};  // From a flag or the environment.
  };
  std::array secrets{
      Secret{options_.password, flags_.password_file, "--password", "JOINERY_PASSWORD"},
      Secret{options_.peer_secret, flags_.peer_secret_file, "--peer-secret", "JOINERY_PEER_SECRET"},
      Secret{options_.etcd.password, flags_.etcd_password_file, "--etcd-password",
             "JOINERY_ETCD_PASSWORD"}};
  for (Secret& secret : secrets)
    secret.overriding =
        or_variable(secret_from(secret.text, secret.file, secret.flag), secret.variable);
  if (!flags_.config.empty()) apply_config();
  for (Secret& secret : secrets) {
    secret.text = secret.overriding.empty() ? secret_from(secret.text, secret.file, secret.flag)
                                            : secret.overriding;
  }
  if (const std::string& file = flags_.other_peer_secret_file;
      !file.empty() && std::filesystem::exists(file)) {
    options_.other_peer_secret = read_secret(file);
  }

  options_.bind = listening_addresses("--bind", options_.bind);
  options_.peer_bind = listening_addresses("--peer-bind", options_.peer_bind);
  options_.metrics_bind = listening_addresses("--metrics-bind", options_.metrics_bind);
  read_members();
  read_peers();
  read_etcd();
  resolve_shard(flags_);
  check_tls(options_.tls, "--tls", false);
  check_tls(options_.peer_tls, "--peer-tls", true);
  if (options_.checks_peer_names && options_.peer_tls.certificate.empty()) {
    throw InputError("--peer-tls-check-name needs --peer-tls-cert");
  }
}

}  // namespace

Flags resolved(Flags flags, Names given) {
  Resolution(flags, std::move(given)).run();
  return flags;
}

}  // namespace joinery::cli
