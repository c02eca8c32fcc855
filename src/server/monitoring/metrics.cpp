#include "server/monitoring/metrics.hpp"

#include "server/monitoring/info.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace joinery::server {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using replication::PeerStatus;

double seconds(std::chrono::duration<double> time) { return time.count(); }
double seconds(Milliseconds time) { return static_cast<double>(time) / 1000; }

class Families {
 public:
  std::vector<ClientMetric>& add(const std::string& name, std::string help, MetricType type) {
    all_.push_back({"joinery_" + name, std::move(help), type});
    return all_.back().metric;
  }
  void gauge(const std::string& name, auto value, std::string help) {
    add(name, std::move(help), MetricType::Gauge).emplace_back().gauge.value =
        static_cast<double>(value);
  }
  void counter(const std::string& name, auto value, std::string help) {
    add(name + "_total", std::move(help), MetricType::Counter).emplace_back().counter.value =
        static_cast<double>(value);
  }

  [[nodiscard]] std::string text() const { return prometheus::TextSerializer().Serialize(all_); }

 private:
  std::vector<prometheus::MetricFamily> all_;
};

void add_commands(Families& families, const commands::CommandLog& log) {
  auto& metrics =
      families.add("command_duration_seconds",
                   "Time to run a command, without the wait for the disk.", MetricType::Histogram);
  for (const commands::CommandLog::Totals* totals : log.totals()) {
    ClientMetric& metric = metrics.emplace_back();
    metric.label = {{"command", std::string(totals->command->name)}};
    metric.histogram = {.sample_count = totals->calls, .sample_sum = seconds(totals->time)};
    for (std::chrono::microseconds limit(1); limit < std::chrono::seconds(2); limit *= 4) {
      metric.histogram.bucket.push_back({totals->times.count_below(limit), seconds(limit)});
    }
    metric.histogram.bucket.push_back({totals->calls, std::numeric_limits<double>::infinity()});
  }
  auto& errors =
      families.add("errors_total", "Error replies, by their first word.", MetricType::Counter);
  for (const auto& [code, count] : log.errors()) {
    ClientMetric& metric = errors.emplace_back();
    metric.label = {{"code", code}};
    metric.counter.value = static_cast<double>(count);
  }
}

void add_access(Families& families, Node& node, const LiveSettings& settings) {
  auto& expiries =
      families.add("certificate_expiry_timestamp_seconds",
                   "When the first certificate in use from this file expires.", MetricType::Gauge);
  for (const auto& [flag, expiry] : node.certificates().expiries()) {
    ClientMetric& metric = expiries.emplace_back();
    metric.label = {{"file", flag}};
    metric.gauge.value = static_cast<double>(expiry);
  }
  families.gauge("reload_failing", settings.has_reload_failed(),
                 "Whether the last SIGHUP found a file that it could not use.");
}

void add_data(Families& families, Node& node) {
  const keyspace::Statistics data = node.keyspace().statistics();
  families.gauge("keys", data.keys, "Keys, as DBSIZE counts them.");
  families.gauge("expired_keys_kept", data.lapsed,
                 "Expired keys that are kept until no member can renew them.");
  families.gauge("tombstones", data.tombstones,
                 "Deleted keys and members that are not yet forgotten.");
  families.gauge("type_conflicts", data.conflicts,
                 "Keys where concurrent writes have left one type under another.");
  const keyspace::Counts& counts = node.keyspace().counts();
  families.counter("keyspace_hits", counts.hits, "Reads of a key that exists.");
  families.counter("keyspace_misses", counts.misses, "Reads of a key that does not.");
  families.counter("expired_keys", counts.expired, "Keys whose deadline has passed here.");
  families.counter("evicted_keys", counts.evicted, "Keys that this member has evicted.");
  families.counter("rejected_writes", node.refused_writes(), "Writes refused with OOM or MISCONF.");
}

void add_paging(Families& families, Node& node) {
  const keyspace::Statistics data = node.keyspace().statistics();
  const auto& [expired, tombstones] = std::pair(data.paged_expired, data.paged_tombstones);
  families.gauge("paged_tombstones", tombstones.pages, "Tombstones that are on disk.");
  families.gauge("paged_tombstones_bytes", tombstones.bytes, "What they take there.");
  families.gauge("paged_expired_keys", expired.pages, "Expired keys that are on disk.");
  families.gauge("paged_expired_bytes", expired.bytes, "What they take there.");
  families.gauge("paged_expired_max_bytes", node.options().max_dormant, "The --max-dormant.");
  families.counter("expired_keys_dropped", node.keyspace().sweeper().dropped_keys(),
                   "Expired keys deleted for --max-dormant, without waiting for renewals.");
  families.gauge("paging_filter_bytes", expired.filter_bytes + tombstones.filter_bytes,
                 "Memory that the cells on disk take, beyond --max-memory.");
  families.gauge("paging_failing", node.keyspace().pager().failure().has_value(),
                 "1 while the disk takes no more dormant cells.");
}

void add_memory(Families& families, Node& node) {
  const auto [used, live] = node.keyspace().footprint();
  families.gauge("memory_used_bytes", used, "Memory that the data takes.");
  families.gauge("memory_live_bytes", live, "Of that, what clients can read.");
  families.gauge("memory_dormant_bytes", used - live, "Of that, tombstones and expired keys.");
  families.gauge("memory_unevictable_bytes", live - node.keyspace().evictable_bytes(),
                 "Of the live bytes, about those that --eviction may not free.");
  families.gauge("memory_max_bytes", node.options().max_memory, "The --max-memory, or 0.");
  families.gauge("memory_resident_bytes", resident_bytes(), "Memory that the process takes.");
}

void add_disk(Families& families, Node& node) {
  const storage::JournalWriter::State& journal = node.storage().state();
  families
      .add("fsync_duration_seconds", "Time to append to the journal and sync it.",
           MetricType::Summary)
      .emplace_back()
      .summary = {.sample_count = journal.syncs, .sample_sum = seconds(journal.syncing)};
  families.gauge("disk_failing", journal.failure.has_value(),
                 "1 while writes are refused for the disk.");
  std::error_code ignored;
  const std::filesystem::space_info disk = space(node.storage().folder().path(), ignored);
  families.gauge("disk_free_bytes", disk.available, "Free space on the data folder's disk.");
  families.gauge("journal_bytes", node.checkpoints().journal_bytes(),
                 "Journal kept for a restart or a peer.");
  families.counter("checkpoints", node.checkpoints().count(), "Checkpoints written.");
}

void add_peers(Families& families, const std::vector<PeerStatus>& peers) {
  const auto each = [&](const std::string& name, std::string help, auto value_of) {
    auto& metrics = families.add("peer_" + name, std::move(help), MetricType::Gauge);
    for (const PeerStatus& peer : peers) {
      metrics.emplace_back().label = {{"peer", peer.peer.name}};
      metrics.back().gauge.value = static_cast<double>(std::invoke(value_of, peer));
    }
  };
  each("up", "1 if it is heard, directly or through another.",
       [](const PeerStatus& peer) { return peer.link != "down"; });
  each("lag_batches", "Batches that it lacks.", &PeerStatus::lag_batches);
  each("lag_seconds", "Age of the oldest batch that it lacks.",
       [](const PeerStatus& peer) { return seconds(peer.lag); });
  each("clock_skew_seconds", "How far its wall clock is ahead.",
       [](const PeerStatus& peer) { return seconds(peer.clock_skew); });
  each("holds_up_forgetting", "1 while tombstones wait for it.", &PeerStatus::holds_up_forgetting);
}

void add_homes(Families& families, Node& node) {
  using replication::HomeStatus;
  const std::vector<HomeStatus> homes = node.replica().homes().statuses();
  const auto each = [&](const std::string& name, std::string help, auto value_of) {
    auto& metrics = families.add("home_" + name, std::move(help), MetricType::Gauge);
    for (const HomeStatus& home : homes) {
      const std::optional<double> value = value_of(home);
      if (!value) continue;
      metrics.emplace_back().label = {{"db", std::to_string(home.prefix.db)},
                                      {"prefix", percent_encoded(home.prefix.text)},
                                      {"home", home.route.home}};
      metrics.back().gauge.value = *value;
    }
  };
  each("served", "1 if this member's clients can use its keys.",
       std::mem_fn(&HomeStatus::is_served));
  each("term", "It rises whenever the home changes.",
       [](const HomeStatus& home) { return static_cast<double>(home.term.id.time); });
  each("whole_copy", "0 while this member fetches its keys again.",
       [](const HomeStatus& home) { return home.route.is_whole; });
  each("standby_in_step", "1 if its standby has all that it has acknowledged.",
       [](const HomeStatus& home) { return home.is_standby_in_step; });
  families.gauge("home_lost_backups", node.lost().losses(),
                 "Files in the data folder's lost/, with writes that a forced take-over has lost.");
  families.gauge("etcd_failing", !node.replica().homes().arbiter().failure().empty(),
                 "1 while it needs etcd, and gets no answer.");
}

void add_shard(Families& families, const commands::Shards::Figures& shard) {
  families.gauge("shard_map_version", shard.map_version, "The version of this member's shard map.");
  families.gauge("shard_slots", shard.slots, "Slots that this shard has.");
  families.gauge("shard_moving_slots", shard.moving_slots, "Slots that take no writes for now.");
  families.gauge("shards_at_other_sites", shard.at_other_sites,
                 "Shards for which this site's clients are sent to another site.");
  families.gauge("shards_unreachable", shard.unreachable, "Shards of which no member is heard.");
  families.counter("shard_messages_dropped", shard.dropped_messages,
                   "Published messages that could not go to another shard.");
}

}  // namespace

std::string metrics_text(Node& node, const Clients& clients, const Traffic& traffic,
                         const LiveSettings& settings, commands::Shards* shards) {
  const replication::Replica& replica = node.replica();
  Families families;
  families.gauge("ready", !unreadiness(node) && (shards == nullptr || shards->outage.empty()),
                 "1 if /ready says so.");
  if (shards != nullptr) add_shard(families, shards->figures());
  families.gauge("halted", replica.is_halted(),
                 "1 if it has stopped replicating, and has to rejoin.");
  families.gauge("level", number_of(node.replica().levels().announced()), "The cluster's level.");
  families.gauge("clients", clients.size(), "Connected clients.");
  families.gauge("clients_tunnelled", clients.guests(), "Those of them that are another member's.");
  families.gauge("clients_blocked", clients.blocked(), "Clients whose command waits.");
  families.gauge("clients_memory_bytes", clients.buffered_bytes(),
                 "Memory that clients' buffers take.");
  families.counter("clients_evicted", clients.evicted(),
                   "Clients closed for holding buffers that others needed.");
  families.counter("subscribers_closed", clients.overflowed(),
                   "Subscribers closed for not reading their messages.");
  families.counter(
      "messages_dropped", node.replica().publications().dropped(),
      "Published messages that could not go to another site, or be delivered here, in time.");
  families.gauge("future_writers", replica.clock_guard().waiting().size(),
                 "Members whose writes wait, being stamped too far ahead.");
  families.counter("future_arrivals", replica.clock_guard().waits_begun(),
                   "Times that a member's writes have begun to wait so.");
  families.counter("link_sent_bytes", traffic.sent, "Bytes sent to other members.");
  families.counter("link_received_bytes", traffic.received, "Bytes received from other members.");
  add_commands(families, node.command_log());
  add_access(families, node, settings);
  add_data(families, node);
  add_memory(families, node);
  add_paging(families, node);
  add_disk(families, node);
  add_homes(families, node);
  add_peers(families, node.replica().peer_statuses());
  return families.text();
}

std::optional<std::string> unreadiness(Node& node) {
  if (node.is_loading()) return "it is loading its data folder";
  if (!node.replica().is_ready()) return "it is joining, or loading a snapshot";
  if (node.replica().is_halted())
    return "it has stopped replicating: " + node.replica().ledger().member_state().halted_by;
  if (auto error = node.disk_error()) return error;
  if (!node.replica().has_caught_up()) return "it is catching up with its peers";
  return std::nullopt;
}

}  // namespace joinery::server
