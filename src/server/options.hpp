#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace joinery::server {

/// Files in PEM. With no certificate, there is no TLS.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string authority;  ///< The other end's certificate has to be signed by this, if it is given.
};

struct NatsOptions {
  std::vector<std::string> urls;  ///< With none, members link directly.
  std::string credentials;
  std::string domain;
  TlsFiles tls;

  [[nodiscard]] bool uses_tls() const {
    return !tls.authority.empty() || !tls.certificate.empty() ||
           std::ranges::any_of(urls,
                               [](const std::string& url) { return url.starts_with("tls://"); });
  }
};

struct EtcdOptions {
  std::vector<std::string> urls;  ///< With none, no home fails over by itself.
  std::string user;
  std::string password;
  TlsFiles tls;
};

struct ShardOptions {
  std::string name;  ///< With none, the node has all the keys.
  std::string map;   ///< As `ShardMap::text` gives that of `--shard-map`; or empty.
  std::string user;
  std::string password;
  std::vector<std::string> run_together;  ///< All that `--shards` runs, in folders side by side.
};

/// Each member is the flag of `joinery serve` with about the same name.
struct Options {  // NOLINT(*.Padding): there is one, and it is ordered for reading
  std::string name = "a";
  std::string dir;
  std::string sync = "always";
  std::string clock = "hybrid";
  std::uint64_t max_memory = 0;
  std::string eviction = "noeviction";
  std::uint64_t max_dormant = std::uint64_t{1} << 30U;

  std::vector<std::string> bind{"127.0.0.1"};
  std::uint16_t port = 6379;
  std::string password;
  bool no_password = false;
  std::string acl_file;
  std::uint64_t acl_log_length = 128;
  std::uint64_t idle_timeout = 0;  ///< In seconds; 0 for none.
  TlsFiles tls;
  std::uint64_t max_clients = 10'000;
  std::uint64_t max_request = std::uint64_t{512} << 20U;
  std::uint64_t max_reply_buffer = std::uint64_t{64} << 20U;
  std::uint64_t max_subscriber_buffer = std::uint64_t{32} << 20U;
  std::uint64_t max_client_memory = 0;  ///< 0 leaves it to `client_memory_limit`.
  std::uint64_t max_script_millis = 10'000;
  std::uint64_t max_tracked_keys = 1'000'000;
  std::string notify_keyspace_events;

  std::string cluster = "joinery";
  std::vector<std::string> peer_bind;
  std::uint16_t peer_port = 0;
  std::vector<std::pair<std::string, std::string>> peers;  ///< Names, and addresses or "".
  std::string peer_secret;
  std::string other_peer_secret;
  bool no_peer_auth = false;
  TlsFiles peer_tls;
  bool checks_peer_names = false;
  NatsOptions nats;
  EtcdOptions etcd;
  ShardOptions shard;
  bool join = false;
  bool paused = false;
  std::uint64_t max_journal = std::uint64_t{256} << 20U;
  std::uint64_t max_clock_skew = 60;

  std::vector<std::string> metrics_bind;
  std::uint16_t metrics_port = 0;
  std::int64_t slowlog_micros = 10'000;  ///< Negative for no slow log.
  std::uint64_t slowlog_length = 128;
  std::uint64_t latency_threshold = 0;  ///< In milliseconds; 0 for none.
  std::string log_level = "info";
};

inline std::uint64_t client_memory_limit(const Options& options) {
  if (options.max_client_memory != 0) return options.max_client_memory;
  return std::max(std::uint64_t{256} << 20U, 4 * options.max_reply_buffer);
}

inline std::uint64_t max_reply(const Options& options) {
  return options.max_request + options.max_reply_buffer;
}

/// On links, on NATS and in etcd, where shards would otherwise take each other's members for
/// theirs.
inline std::string cluster_name(const Options& options) {
  return options.shard.name.empty() ? options.cluster : options.cluster + '-' + options.shard.name;
}

inline std::string default_folder(const std::string& name) { return "data/" + name; }

}  // namespace joinery::server
