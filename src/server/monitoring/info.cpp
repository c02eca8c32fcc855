#include "server/monitoring/info.hpp"

#include "commands/identity.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace joinery::server {
namespace {

using commands::Fields;

Fields::value_type field(std::string name, const auto& value) {
  return {std::move(name), fmt::to_string(value)};
}
Fields::value_type flag(std::string name, bool is_set) {
  return {std::move(name), is_set ? "1" : "0"};
}

std::string mebibytes(std::uint64_t bytes) {
  return fmt::format("{:.2f}M", static_cast<double>(bytes) / (1U << 20U));
}

Fields processor() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec);
  };
  return {{"used_cpu_sys", seconds(usage.ru_stime)}, {"used_cpu_user", seconds(usage.ru_utime)}};
}

Fields command_totals(const commands::CommandLog& log) {
  Fields fields;
  for (const auto& [command, totals] : log.totals()) {
    const std::int64_t microseconds = totals.time / std::chrono::microseconds(1);
    fields.emplace_back(
        fmt::format("cmdstat_{}", command->name),
        fmt::format("calls={},usec={},usec_per_call={:.2f}", totals.calls, microseconds,
                    static_cast<double>(microseconds) / static_cast<double>(totals.calls)));
  }
  return fields;
}

}  // namespace

std::uint64_t resident_bytes() {
  std::uint64_t mapped = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::vector<commands::Section> Info::sections() {
  return {
      {"Server", server()},
      {"Clients",
       {field("connected_clients", clients_.size()), field("blocked_clients", clients_.blocked()),
        field("maxclients", node_.options().max_clients)}},
      {"Memory", memory()},
      {"Persistence", persistence()},
      {"Stats", totals()},
      {"Replication", {field("role", "master"), field("connected_slaves", 0)}},
      {"CPU", processor()},
      {"Commandstats", command_totals(node_.command_log())},
      {"Cluster", {field("cluster_enabled", 0)}},
      {"CRDT", crdt()},
      {"Homes", homes()},
      {"Keyspace", databases()}};
}

Fields Info::server() {
  const std::int64_t uptime =
      (std::chrono::steady_clock::now() - started_) / std::chrono::seconds(1);
  return {field("redis_version", commands::kRedisVersion),
          field("joinery_version", JOINERY_VERSION),
          field("redis_mode", "standalone"),
          field("os", "Linux"),
          field("arch_bits", 64),
          field("process_id", getpid()),
          {"run_id", run_text(node_.replica().ledger().run())},
          field("tcp_port", node_.options().port),
          field("server_time_usec", node_.keyspace().time() / 1000),
          field("uptime_in_seconds", uptime),
          field("uptime_in_days", uptime / 86'400)};
}

Fields Info::totals() {
  const keyspace::Counts& counts = node_.keyspace().counts();
  return {field("total_connections_received", clients_.accepted()),
          field("total_commands_processed", node_.command_log().calls()),
          field("rejected_connections", clients_.rejected()),
          field("rejected_writes", node_.refused_writes()),
          field("expired_keys", counts.expired),
          field("evicted_keys", counts.evicted),
          field("evicted_clients", clients_.evicted()),
          field("keyspace_hits", counts.hits),
          field("keyspace_misses", counts.misses),
          field("pubsub_channels", channels_.count(commands::TopicType::channel)),
          field("pubsub_patterns", channels_.count(commands::TopicType::pattern)),
          field("pubsubshard_channels", channels_.count(commands::TopicType::shard_channel)),
          field("pubsub_dropped_messages", node_.replica().publications().dropped()),
          field("pubsub_closed_subscribers", clients_.overflowed()),
          field("total_net_repl_input_bytes", traffic_.received),
          field("total_net_repl_output_bytes", traffic_.sent)};
}

Fields Info::memory() {
  const auto [used, live] = node_.keyspace().footprint();
  const keyspace::Statistics data = node_.keyspace().statistics();
  return {field("used_memory", used),
          field("used_memory_human", mebibytes(used)),
          field("used_memory_live", live),
          field("used_memory_dormant", used - live),
          field("mem_paging_filter",
                data.paged_expired.filter_bytes + data.paged_tombstones.filter_bytes),
          field("used_memory_rss", resident_bytes()),
          field("used_memory_rss_human", mebibytes(resident_bytes())),
          field("mem_clients_normal", clients_.buffered_bytes()),
          field("number_of_cached_scripts", node_.scripts().size()),
          field("maxmemory", node_.options().max_memory),
          field("maxmemory_policy", node_.options().eviction)};
}

Fields Info::persistence() {
  const engine::Checkpoints& checkpoints = node_.checkpoints();
  return {flag("loading", !node_.replica().is_ready()),
          flag("rdb_bgsave_in_progress", checkpoints.is_running()),
          field("rdb_last_save_time", checkpoints.last_time() / 1000),
          field("rdb_last_bgsave_status", checkpoints.has_last_failed() ? "err" : "ok"),
          field("rdb_saves", checkpoints.count()),
          flag("aof_enabled", true),
          flag("aof_rewrite_in_progress", checkpoints.is_running()),
          field("aof_last_write_status", node_.storage().failure() ? "err" : "ok"),
          flag("data_damaged", node_.storage().is_corrupt())};
}

Fields Info::databases() {
  // So that keys which have just expired do not count.
  if (!node_.is_loading()) node_.keyspace().prepare_size();
  Fields fields;
  for (keyspace::Db db = 0; db < keyspace::kDatabases; ++db) {
    const keyspace::Statistics of = node_.keyspace().statistics(db);
    if (of.keys == 0) continue;
    fields.emplace_back(fmt::format("db{}", int{db}),
                        fmt::format("keys={},expires={},avg_ttl=0", of.keys, of.expiring));
  }
  return fields;
}

Fields Info::crdt() {
  const replication::Ledger& ledger = node_.replica().ledger();
  const replication::MemberState& own = ledger.member_state();
  const keyspace::Statistics data = node_.keyspace().statistics();
  const char* state = node_.replica().is_ready() ? "running" : "loading";
  if (own.is_joining) state = "joining";
  if (!own.halted_by.empty()) state = "halted";
  return {field("name", ledger.name()),
          field("writer", ledger.writer().name()),
          field("state", state),
          field("halted_by", own.halted_by),
          flag("caught_up", node_.replica().has_caught_up()),
          field("members", ledger.peers().size() + 1),
          field("level", number_of(node_.replica().levels().announced())),
          field("level_in_use", number_of(ledger.level())),
          field("top_level", number_of(keyspace::kTopLevel)),
          field("clock_mode", node_.options().clock),
          field("clock", node_.keyspace().clock().time()),
          field("batches", node_.last_batch()),
          field("tombstones", data.tombstones),
          field("expired_keys_kept", data.lapsed),
          field("paged_tombstones", data.paged_tombstones.pages),
          field("paged_tombstones_bytes", data.paged_tombstones.bytes),
          field("paged_expired_keys", data.paged_expired.pages),
          field("paged_expired_bytes", data.paged_expired.bytes),
          field("expired_keys_dropped", node_.keyspace().sweeper().dropped_keys()),
          flag("paging_failing", node_.keyspace().pager().failure().has_value()),
          field("type_conflicts", data.conflicts),
          field("journal_bytes", node_.checkpoints().journal_bytes()),
          field("checkpoint_bytes", node_.checkpoints().checkpoint_bytes()),
          field("syncs", node_.storage().state().syncs),
          field("snapshots_loaded", ledger.snapshots()),
          field("future_writers", node_.replica().clock_guard().waiting().size())};
}

Fields Info::homes() {
  using replication::HomeStatus;
  const std::vector<HomeStatus> all = node_.replica().homes().statuses();
  Fields fields{field("homes", all.size()),
                field("homes_unserved", std::ranges::count(all, false, &HomeStatus::is_served)),
                field("homes_lost_backups", node_.lost().losses()),
                field("tunnelled_clients", clients_.guests()),
                flag("etcd_failing", !node_.replica().homes().arbiter().failure().empty())};
  for (const HomeStatus& home : all) {
    fields.emplace_back(
        fmt::format("home{}", &home - all.data()),
        fmt::format("db={},prefix={},home={},standby={},term={},served={:d}", home.prefix.db,
                    percent_encoded(home.prefix.text), home.route.home, home.term.standby,
                    home.term.id.time, home.is_served()));
  }
  return fields;
}

}  // namespace joinery::server
