#include "cli/flags.hpp"
#include "cli/settings.hpp"
#include "commands/pubsub/notifications.hpp"
#include "keyspace/eviction/policy.hpp"
#include "sharding/shard_map.hpp"

namespace joinery::cli {
namespace {

using Table = std::vector<Setting>;

constexpr unsigned kLive = Setting::kLive;
constexpr unsigned kSecret = Setting::kSecret;
constexpr std::uint64_t kGibibyte = std::uint64_t{1} << 30U;

Form form_of(std::string name, CLI::Validator first, CLI::Validator second = {}) {
  return {std::move(name), [=](std::string& text) {
            const std::string problem = first(text);
            return problem.empty() ? second(text) : problem;
          }};
}

Form any(std::string name) { return form_of(std::move(name), not_empty()); }
Form a_name() { return form_of("NAME", not_empty(), member_name()); }
Form a_number(std::uint64_t least, std::uint64_t most) {
  return form_of("N", whole_number(), from_to(least, most));
}
Form a_port() { return a_number(1, UINT16_MAX); }
Form a_size(std::uint64_t least = 0, std::uint64_t most = UINT64_MAX) {
  return form_of("SIZE", byte_count(), from_to(least, most));
}

// It also takes one word that the form would refuse.
Form or_else(std::string word, Form form) {
  form.check = [word = std::move(word), check = form.check](std::string& text) {
    return text == word ? "" : check(text);
  };
  return form;
}

// `synonyms` gives our word for each of Redis's. Of several, the first is the one that Redis shows.
Form a_choice(const std::string& what, const Items& words,
              const std::vector<std::pair<std::string, std::string>>& synonyms = {}) {
  Form form{what, [=](std::string& text) {
              text = CLI::detail::to_lower(text);
              for (const auto& [theirs, ours] : synonyms) {
                if (text == theirs) text = ours;
              }
              return one_of(CLI::detail::to_lower(what), words)(text);
            }};
  for (const auto& [theirs, ours] : synonyms) form.redis_words.emplace(ours, theirs);
  return form;
}

Form a_policy() {
  Items names;
  for (const keyspace::EvictionPolicy& policy : keyspace::kEvictionPolicies)
    names.emplace_back(policy.name);
  return a_choice("POLICY", names);
}

Form event_letters() {
  return {"LETTERS", [](std::string& text) -> std::string {
            const std::optional<std::string> letters = commands::Notifications::normal_form(text);
            text = letters.value_or(text);
            return letters ? "" : "Invalid event class character. Use 'Ag$lshzxeKEtmdn'.";
          }};
}

Table tls_settings(const std::string& flags, server::TlsFiles& files, const std::string& whom) {
  return {
      {flags + "-cert", &files.certificate, any("FILE"),
       "Use TLS with " + whom + ", with this certificate in PEM"},
      {flags + "-key", &files.key, any("FILE"), "Its key"},
      {flags + "-ca", &files.authority, any("FILE"), "The authority that must have signed theirs"}};
}

Table node_settings(Flags& flags) {
  server::Options& o = flags.options;
  return {
      {"config", &flags.config, any("FILE"), "A TOML file whose keys are these flags"},
      {"name", &o.name, a_name(), "This member's name, which its data folder keeps (a)"},
      {"dir", &o.dir, any("DIR"), "Its data folder (data/NAME)"},
      {"sync", &o.sync, a_choice("MODE", {"always", "background"}, {{"everysec", "background"}}),
       "always: reply after the fsync (the default); background: at once", "appendfsync"},
      {"clock", &o.clock, a_choice("CLOCK", {"hybrid", "logical"}),
       "hybrid (the default), or logical, which ignores wall time and refuses expiry"},
      {"max-memory", &o.max_memory, a_size(),
       "Past this much data, evict keys, or refuse writes that add more (none)", "maxmemory",
       kLive},
      {"eviction", &o.eviction, a_policy(), "Which keys go at --max-memory (noeviction)",
       "maxmemory-policy", kLive},
      {"max-dormant", &o.max_dormant, a_size(),
       "Expired keys kept on disk for a member that is away (1gb)", "", kLive},
  };
}

Table monitoring_settings(server::Options& o) {
  return {
      {"metrics-port", &o.metrics_port, a_port(),
       "For the status page, /metrics, /health and /ready (none)"},
      {"metrics-bind", &o.metrics_bind, any("IP"), "Listen for those here (as --bind)"},
      {"slowlog-micros", &o.slowlog_micros, or_else("-1", a_number(0, 1'000'000'000'000)),
       "SLOWLOG keeps commands that take this long, or with -1 none (10000)",
       "slowlog-log-slower-than", kLive},
      {"slowlog-max-len", &o.slowlog_length, a_number(0, 1'000'000), "How many it keeps (128)", "",
       kLive},
      {"latency-monitor-threshold", &o.latency_threshold, a_number(0, 1'000'000'000),
       "LATENCY keeps what takes this many milliseconds, or with 0 nothing (0)", "", kLive},
      {"log-level", &o.log_level,
       a_choice("LEVEL", {"info", "warning"},
                {{"notice", "info"}, {"verbose", "info"}, {"debug", "info"}}),
       "info (the default) or warning", "loglevel", kLive},
  };
}

Table access_settings(Flags& flags) {
  server::Options& o = flags.options;
  Table table{
      {"bind", &o.bind, any("IP"), "Listen here (127.0.0.1); may be repeated"},
      {"port", &o.port, a_port(), "For clients (6379)"},
      {"password", &o.password, any("TEXT"), "That of the user default; or JOINERY_PASSWORD",
       "requirepass", kLive | kSecret},
      {"password-file", &flags.password_file, any("FILE"), "The same, from a file"},
      {"no-password",
       &o.no_password,
       {},
       "Allow --bind beyond loopback with no password and no --tls-ca"},
      {"acl-file", &o.acl_file, any("FILE"), "Users, in the format of Redis's ACL file", "aclfile"},
      {"acllog-max-len", &o.acl_log_length, a_number(0, 100'000),
       "How many denials ACL LOG keeps (128)", "", kLive},
  };
  Table tls = tls_settings("tls", o.tls, "clients");
  tls[0].redis_name = "tls-cert-file";
  tls[1].redis_name = "tls-key-file";
  tls[2].redis_name = "tls-ca-cert-file";
  table.insert(table.end(), tls.begin(), tls.end());
  return table;
}

Table client_settings(server::Options& o) {
  return {
      {"max-clients", &o.max_clients, a_number(1, 1'000'000),
       "At once, if the limit on open files allows (10000)", "maxclients", kLive},
      {"timeout", &o.idle_timeout, a_number(0, 1'000'000'000),
       "Close a client that is idle for this many seconds, or with 0 none (0)", "", kLive},
      {"max-request", &o.max_request, a_size(1024, kGibibyte),
       "The largest request, string or transaction, up to 1gb (512mb)", "proto-max-bulk-len",
       kLive},
      {"max-reply-buffer", &o.max_reply_buffer, a_size(1024, 64 * kGibibyte),
       "Replies kept for a slow reader (64mb)", "", kLive},
      {"max-subscriber-buffer", &o.max_subscriber_buffer, a_size(1024, 64 * kGibibyte),
       "Unread messages at which a subscriber is closed (32mb)", "", kLive},
      {"max-client-memory", &o.max_client_memory, or_else("0", a_size(65'536, 1024 * kGibibyte)),
       "The buffers of all clients together (256mb, or four times --max-reply-buffer if that is "
       "more)",
       "maxmemory-clients", kLive},
      {"max-script-millis", &o.max_script_millis, a_number(1, 3'600'000),
       "A script is stopped after this long (10000)", "", kLive},
      {"tracking-table-max-keys", &o.max_tracked_keys, a_number(0, UINT32_MAX),
       "Keys that CLIENT TRACKING remembers, or with 0 all (1000000)", "", kLive},
      {"notify-keyspace-events", &o.notify_keyspace_events, event_letters(),
       "The keyspace events to publish, as in Redis, such as Ex (none)", "", kLive},
  };
}

Table peer_settings(Flags& flags) {
  server::Options& o = flags.options;
  Table table{
      {"peer", &flags.peers, any("NAME=HOST:PORT"),
       "Another member; NAME alone if only it dials; may be repeated"},
      {"peer-port", &o.peer_port, a_port(), "For other members (none)"},
      {"peer-bind", &o.peer_bind, any("IP"), "Listen for them here (as --bind)"},
      {"cluster", &o.cluster, a_name(), "Link only to members with the same (joinery)"},
      {"join", &o.join, {}, "Join a running cluster, if the data folder is empty"},
      {"paused", &o.paused, {}, "Start with replication paused"},
      {"max-journal", &o.max_journal, a_size(), "Kept for a member that is behind (256mb)", "",
       kLive},
      {"max-clock-skew", &o.max_clock_skew, a_number(1, 1'000'000'000),
       "Seconds that a member's clock may be ahead (60)"},
      {"peer-secret", &o.peer_secret, any("TEXT"),
       "Members must prove that they have it; or JOINERY_PEER_SECRET", "", kSecret},
      {"peer-secret-file", &flags.peer_secret_file, any("FILE"), "The same, from a file"},
      {"other-peer-secret-file", &flags.other_peer_secret_file, any("FILE"),
       "A second secret to accept, while that file exists"},
      {"no-peer-auth", &o.no_peer_auth, {}, "Allow links beyond loopback with no secret or TLS"},
  };
  std::ranges::copy(tls_settings("peer-tls", o.peer_tls, "members"), std::back_inserter(table));
  table.push_back({"peer-tls-check-name",
                   &o.checks_peer_names,
                   {},
                   "A member's certificate must have that member's name"});
  return table;
}

Table nats_settings(Flags& flags) {
  server::NatsOptions& nats = flags.options.nats;
  Table table{
      {"nats", &nats.urls, any("URL"),
       "nats://[user:password@]host[:port], or tls://; may be repeated", "", kSecret},
      {"members", &flags.members, any("NAME"), "Those who found the cluster, such as a,b,c"},
      {"nats-credentials", &nats.credentials, any("FILE"), "A .creds file"},
      {"nats-domain", &nats.domain, a_name(), "The JetStream domain that has the stream"},
  };
  std::ranges::copy(tls_settings("nats-tls", nats.tls, "NATS"), std::back_inserter(table));
  return table;
}

Table etcd_settings(Flags& flags) {
  server::EtcdOptions& etcd = flags.options.etcd;
  Table table{
      {"etcd", &etcd.urls, any("URL"),
       "http://host[:port], or https://; homes with a standby then fail over; may be repeated"},
      {"etcd-user", &etcd.user, any("NAME"), "Log in to etcd as this user"},
      {"etcd-password", &etcd.password, any("TEXT"), "Its password; or JOINERY_ETCD_PASSWORD", "",
       kSecret},
      {"etcd-password-file", &flags.etcd_password_file, any("FILE"), "The same, from a file"},
  };
  std::ranges::copy(tls_settings("etcd-tls", etcd.tls, "etcd"), std::back_inserter(table));
  return table;
}

Table shard_settings(Flags& flags) {
  server::ShardOptions& shard = flags.options.shard;
  return {
      {"shard", &shard.name, a_name(), "Serve only this shard's slots, to Redis Cluster's clients"},
      {"shard-map", &flags.shard_map_file, any("FILE"),
       "The shards and their members, for the first start"},
      {"shards", &flags.shards, a_number(1, sharding::ShardMap::kMaxShards),
       "Run this site's members of the shards s1 to sN, on consecutive ports"},
      {"shard-user", &shard.user, any("NAME"), "Log in to the other shards as this user (default)"},
      {"shard-password-file", &flags.shard_password_file, any("FILE"),
       "Its password (as --password)"},
  };
}

// With Redis's defaults, and its older names.
Table settings_without_effect(Flags& flags) {
  Table table;
  for (const auto& [name, usual] : std::initializer_list<std::pair<std::string, const char*>>{
           {"hash-max-listpack-entries", "128"},
           {"hash-max-listpack-value", "64"},
           {"hll-sparse-max-bytes", "3000"},
           {"list-compress-depth", "0"},
           {"list-max-listpack-size", "-2"},
           {"set-max-intset-entries", "512"},
           {"set-max-listpack-entries", "128"},
           {"set-max-listpack-value", "64"},
           {"stream-node-max-bytes", "4096"},
           {"stream-node-max-entries", "100"},
           {"zset-max-listpack-entries", "128"},
           {"zset-max-listpack-value", "64"}}) {
    const bool had_ziplists =
        name.find("listpack") != std::string::npos && !name.starts_with("set");
    table.push_back(
        {name, &flags.without_effect.try_emplace(name, usual).first->second, any("N"), "",
         had_ziplists ? CLI::detail::find_and_replace(name, "listpack", "ziplist") : "", kLive});
  }
  return table;
}

}  // namespace

std::vector<Setting> settings_of(Flags& flags) {
  Table all;
  const auto add = [&](const char* group, Table table) {
    for (Setting& setting : table) all.emplace_back(std::move(setting)).group = group;
  };
  add("Data", node_settings(flags));
  add("Access", access_settings(flags));
  add("Clients", client_settings(flags.options));
  add("Monitoring", monitoring_settings(flags.options));
  add("Replication", peer_settings(flags));
  add("Replication through NATS", nats_settings(flags));
  add("Failover of homes", etcd_settings(flags));
  add("Shards", shard_settings(flags));
  add("", settings_without_effect(flags));
  return all;
}

}  // namespace joinery::cli
