#include "cli/serve.hpp"

#include "cli/config.hpp"
#include "cli/flags.hpp"
#include "cli/lists.hpp"
#include "commands/pubsub/notifications.hpp"
#include "keyspace/eviction/policy.hpp"
#include "replication/membership/roster.hpp"
#include "server/net/address.hpp"
#include "server/server.hpp"

#include <fmt/core.h>

namespace joinery::cli {
namespace {

using checker::in_quotes;
using checker::InputError;

constexpr std::uint64_t kLargestRequest = std::uint64_t{1} << 30U;

void add_tls(CLI::App& app, const std::string& prefix, server::TlsFiles& files,
             const std::string& whom) {
  add_text(app, prefix + "-cert", "FILE", files.certificate,
           "Use TLS with " + whom + ", with this certificate");
  add_text(app, prefix + "-key", "FILE", files.key, "Its key");
  add_text(app, prefix + "-ca", "FILE", files.authority,
           "The authority that must have signed theirs");
}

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

}  // namespace

ServeCommand::ServeCommand(CLI::App& program)
    : app_(*program.add_subcommand("serve", "Run a node that Redis clients can use")) {
  add_node_flags();
  app_.option_defaults()->group("Clients");
  add_client_flags();
  app_.option_defaults()->group("Replication");
  add_cluster_flags();
  app_.option_defaults()->group("Replication through NATS");
  add_nats_flags();
  app_.option_defaults()->group("Failover of homes");
  add_etcd_flags();
}

bool ServeCommand::is_chosen() const { return app_.parsed(); }

void ServeCommand::add_node_flags() {
  add_text(app_, "--config", "FILE", config_, "A TOML file whose keys are these flags");
  add_text(app_, "--name", "NAME", options_.name, "This member's name (a)")->check(member_name());
  add_text(app_, "--dir", "DIR", options_.dir, "Its data folder (data/NAME)");
  add_text(app_, "--sync", "MODE", options_.sync,
           "always: reply after the fsync (the default); background: at once")
      ->check(one_of("mode", {"always", "background"}));
  add_text(app_, "--clock", "MODE", options_.clock,
           "hybrid (the default), or logical, which ignores wall time")
      ->check(one_of("clock", {"hybrid", "logical"}));
  add_size(app_, "--max-memory", options_.max_memory,
           "Past this much data, evict keys, or refuse writes that add more");
  std::vector<std::string> policies;
  for (const keyspace::EvictionPolicy& policy : keyspace::kEvictionPolicies)
    policies.emplace_back(policy.name);
  add_text(app_, "--eviction", "POLICY", options_.eviction,
           "Which keys go at --max-memory, as Redis's maxmemory-policy (noeviction)")
      ->check(one_of("policy", policies));
  add_size(app_, "--max-dormant", options_.max_dormant,
           "Expired keys kept on disk for a member that is away (1gb)");
  add_number(app_, "--metrics-port", options_.metrics_port,
             "For /metrics, /health and /ready (none)")
      ->check(from_to(1, UINT16_MAX));
  add_list(app_, "--metrics-bind", "IP", options_.metrics_bind,
           "Listen for those here (as --bind)");
  add_number(app_, "--slowlog-micros", options_.slowlog_micros,
             "SLOWLOG keeps commands that take this long (10000)")
      ->check(from_to(0, 1'000'000'000'000));
  add_text(app_, "--log-level", "LEVEL", options_.log_level, "info (the default) or warning")
      ->check(one_of("level", {"info", "warning"}));
}

void ServeCommand::add_client_flags() {
  add_list(app_, "--bind", "IP", options_.bind, "Listen here (127.0.0.1); may be repeated");
  add_number(app_, "--port", options_.port, "For clients (6379)")->check(from_to(1, UINT16_MAX));
  add_text(app_, "--password", "TEXT", options_.password,
           "Clients must AUTH with it; or JOINERY_PASSWORD");
  add_text(app_, "--password-file", "FILE", password_file_, "The same, from a file");
  app_.add_flag("--no-password", options_.no_password, "Allow --bind beyond loopback without one");
  add_tls(app_, "--tls", options_.tls, "clients");
  add_number(app_, "--max-clients", options_.max_clients, "At once (10000)")
      ->check(from_to(1, 1'000'000));
  add_size(app_, "--max-request", options_.max_request,
           "The largest request, string or transaction (512mb)")
      ->check(from_to(1024, kLargestRequest));
  add_size(app_, "--max-reply-buffer", options_.max_reply_buffer,
           "Replies kept for a slow reader (64mb)")
      ->check(from_to(1024, 64 * kLargestRequest));
  add_size(app_, "--max-subscriber-buffer", options_.max_subscriber_buffer,
           "Unread messages at which a subscriber is closed (32mb)")
      ->check(from_to(1024, 64 * kLargestRequest));
  add_text(app_, "--notify-keyspace-events", "LETTERS", options_.notify_keyspace_events,
           "The keyspace events to publish, as in Redis, such as Ex (none)")
      ->check([](const std::string& letters) {
        return commands::Notifications::is_setting(letters) ? ""
                                                            : "its letters are Ag$lshzxeKEtmdn";
      });
  add_size(app_, "--max-client-memory", options_.max_client_memory,
           "The buffers of all clients together (256mb)")
      ->check(from_to(65'536, 1024 * kLargestRequest));
  add_number(app_, "--max-script-millis", options_.max_script_millis,
             "A script is stopped after this long (10000)")
      ->check(from_to(1, 3'600'000));
}

void ServeCommand::add_cluster_flags() {
  add_list(app_, "--peer", "NAME=HOST:PORT", peers_,
           "Another member; NAME alone if only it dials; may be repeated");
  add_number(app_, "--peer-port", options_.peer_port, "For other members (none)")
      ->check(from_to(1, UINT16_MAX));
  add_list(app_, "--peer-bind", "IP", options_.peer_bind, "Listen for them here (as --bind)");
  add_text(app_, "--cluster", "NAME", options_.cluster,
           "Link only to members with the same (joinery)")
      ->check(member_name());
  add_text(app_, "--peer-secret", "TEXT", options_.peer_secret,
           "Members must prove that they have it; or JOINERY_PEER_SECRET");
  add_text(app_, "--peer-secret-file", "FILE", peer_secret_file_, "The same, from a file");
  add_tls(app_, "--peer-tls", options_.peer_tls, "members");
  app_.add_flag("--no-peer-auth", options_.no_peer_auth,
                "Allow links beyond loopback with no secret or TLS");
  app_.add_flag("--join", options_.join, "Join a running cluster, if the data folder is empty");
  app_.add_flag("--paused", options_.paused, "Start with replication paused");
  add_size(app_, "--max-journal", options_.max_journal, "Kept for a member that is behind (256mb)");
  add_number(app_, "--max-clock-skew", options_.max_clock_skew,
             "Seconds that a member's clock may be ahead (60)")
      ->check(from_to(1, 1'000'000'000));
}

void ServeCommand::add_nats_flags() {
  server::NatsOptions& nats = options_.nats;
  add_list(app_, "--nats", "URL", nats.urls,
           "nats://[user:password@]host[:port], or tls://; may be repeated");
  add_list(app_, "--members", "NAME", members_, "Those who found the cluster, such as a,b,c");
  add_text(app_, "--nats-credentials", "FILE", nats.credentials, "A .creds file");
  add_text(app_, "--nats-domain", "NAME", nats.domain, "The JetStream domain that has the stream")
      ->check(member_name());
  add_tls(app_, "--nats-tls", nats.tls, "NATS");
}

void ServeCommand::add_etcd_flags() {
  server::EtcdOptions& etcd = options_.etcd;
  add_list(app_, "--etcd", "URL", etcd.urls,
           "http://host[:port], or https://; homes with a standby then fail over; may be repeated");
  add_text(app_, "--etcd-user", "NAME", etcd.user, "Log in to etcd as this user");
  add_text(app_, "--etcd-password", "TEXT", etcd.password,
           "Its password; or JOINERY_ETCD_PASSWORD");
  add_text(app_, "--etcd-password-file", "FILE", etcd_password_file_, "The same, from a file");
  add_tls(app_, "--etcd-tls", etcd.tls, "etcd");
}

void ServeCommand::read_etcd() {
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

void ServeCommand::apply_config() {
  std::vector<std::string> keys;
  for (const CLI::Option* option : app_.get_options()) keys.push_back(option->get_lnames().front());
  std::erase_if(keys, [](const std::string& key) { return key == "help" || key == "config"; });

  for (const Setting& setting : read_config(config_)) {
    checker::at_place(setting.place, [&] {
      if (std::ranges::count(keys, setting.key) == 0)
        throw checker::unknown("key", setting.key, keys);
      CLI::Option& option = *app_.get_option("--" + setting.key);
      if (option.count() > 0 || setting.values.empty()) return;
      try {
        option.add_result(setting.values)->run_callback();
      } catch (const CLI::ParseError& error) {
        throw InputError(checker::printable(error.what()));
      }
    });
  }
}

// Every member may be given the same list, so its own name is passed over.
void ServeCommand::add_member(const std::string& flag, const std::string& name,
                              const std::string& address) {
  if (!listed_.insert(name).second)
    throw InputError(flag + ": " + in_quotes(name) + " is given twice");
  if (name != options_.name) options_.peers.emplace_back(name, address);
  if (options_.peers.size() >= replication::kMaxMembers) {
    throw InputError(
        fmt::format("{}: a cluster can have at most {} members", flag, replication::kMaxMembers));
  }
}

void ServeCommand::read_peers() {
  if (!peers_.empty() && app_.count("--name") == 0)
    throw InputError("--peer needs --name: each member has its own");
  for (const std::string& peer : peer_entries(peers_)) {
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

void ServeCommand::read_members() {
  server::NatsOptions& nats = options_.nats;
  if (nats.urls.empty()) {
    if (!members_.empty() || !nats.credentials.empty() || !nats.domain.empty() || nats.uses_tls())
      throw InputError("--members and the --nats-... flags need --nats");
    return;
  }
  if (!peers_.empty() || options_.peer_port != 0 || !options_.peer_secret.empty() ||
      !options_.peer_tls.certificate.empty()) {
    throw InputError(
        "--nats takes the place of --peer, --peer-port, --peer-secret and --peer-tls-...; NATS's "
        "own accounts guard the cluster");
  }
  if (app_.count("--name") == 0) throw InputError("--nats needs --name: each member has its own");
  if (nats.tls.certificate.empty() != nats.tls.key.empty())
    throw InputError("--nats-tls-cert and --nats-tls-key go together");
  nats.urls = nats_urls(nats.urls);
  for (std::string& url : nats.urls) {
    if (CLI::detail::trim(url).ends_with('/')) url.pop_back();
  }
  for (std::string& name : member_names(members_)) {
    if (const std::string trouble = member_name()(CLI::detail::trim(name)); !trouble.empty())
      throw InputError("--members: " + trouble);
    add_member("--members", name, "");
  }
}

Exit ServeCommand::run() {
  const auto password = [&] {
    return secret_from(options_.password, password_file_, "--password");
  };
  const auto peer_secret = [&] {
    return secret_from(options_.peer_secret, peer_secret_file_, "--peer-secret");
  };
  const auto etcd_password = [&] {
    return secret_from(options_.etcd.password, etcd_password_file_, "--etcd-password");
  };
  const std::string given_etcd_password = or_variable(etcd_password(), "JOINERY_ETCD_PASSWORD");
  const std::string given_password = or_variable(password(), "JOINERY_PASSWORD");
  const std::string given_peer_secret = or_variable(peer_secret(), "JOINERY_PEER_SECRET");
  if (!config_.empty()) apply_config();
  options_.password = given_password.empty() ? password() : given_password;
  options_.peer_secret = given_peer_secret.empty() ? peer_secret() : given_peer_secret;
  options_.etcd.password = given_etcd_password.empty() ? etcd_password() : given_etcd_password;
  options_.bind = listening_addresses("--bind", options_.bind);
  options_.peer_bind = listening_addresses("--peer-bind", options_.peer_bind);
  options_.metrics_bind = listening_addresses("--metrics-bind", options_.metrics_bind);
  read_members();
  read_peers();
  read_etcd();
  check_tls(options_.tls, "--tls", false);
  check_tls(options_.peer_tls, "--peer-tls", true);
  server::serve(options_);
  return Exit::holds;
}

}  // namespace joinery::cli
