#include "server/monitoring/info.hpp"

#include "commands/acl/users.hpp"
#include "commands/identity.hpp"
#include "commands/shards.hpp"
#include "commands/tracking.hpp"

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
  const auto seconds = [](timeval time) {
    return fmt::format("{}.{:06}", time.tv_sec, time.tv_usec);
  };
  Fields fields;
  for (const auto& [suffix, whose] :
       {std::pair("", RUSAGE_SELF), {"_main_thread", RUSAGE_THREAD}}) {
    rusage usage{};
    getrusage(whose, &usage);
    fields.emplace_back(fmt::format("used_cpu_sys{}", suffix), seconds(usage.ru_stime));
    fields.emplace_back(fmt::format("used_cpu_user{}", suffix), seconds(usage.ru_utime));
  }
  return fields;
}

double in_microseconds(std::chrono::duration<double, std::micro> time) { return time.count(); }

Fields command_totals(const commands::CommandLog& log) {
  Fields fields;
  for (const commands::CommandLog::Totals* totals : log.totals()) {
    const double time = in_microseconds(totals->time);
    fields.emplace_back(
        fmt::format("cmdstat_{}", totals->command->name),
        fmt::format("calls={},usec={:.0f},usec_per_call={:.2f},rejected_calls={},failed_calls={}",
                    totals->calls, time,
                    time / static_cast<double>(std::max<std::uint64_t>(totals->calls, 1)),
                    totals->rejected, totals->failed));
  }
  return fields;
}

Fields command_percentiles(const commands::CommandLog& log) {
  Fields fields;
  for (const commands::CommandLog::Totals* totals : log.totals()) {
    const auto at = [&](std::uint64_t per_mille) {
      return in_microseconds(totals->times.at_rank(((totals->calls * per_mille) + 999) / 1000));
    };
    if (totals->calls == 0) continue;
    fields.emplace_back(
        fmt::format("latency_percentiles_usec_{}", totals->command->name),
        fmt::format("p50={:.3f},p99={:.3f},p99.9={:.3f}", at(500), at(990), at(999)));
  }
  return fields;
}

Fields error_totals(const commands::CommandLog& log) {
  Fields fields;
  for (const auto& [code, count] : log.errors())
    fields.emplace_back("errorstat_" + code, fmt::format("count={}", count));
  return fields;
}

// As in Redis it is from a sample, and 0 if that has no key with a deadline.
Milliseconds average_ttl(keyspace::Keyspace& keys, keyspace::Db db) {
  constexpr int kSampled = 32;
  double sum = 0;
  int count = 0;
  for (int tries = 0; tries < kSampled; ++tries) {
    const std::optional<std::string> name = keys.any_key(db);
    if (const auto deadline = name ? keys.key(db, *name).deadline() : std::nullopt) {
      sum += static_cast<double>(*deadline - keys.now());
      ++count;
    }
  }
  return count == 0 ? 0 : static_cast<Milliseconds>(std::min(sum / count, 0x1p62));
}

Fields cluster_fields(commands::Shards* shards) {
  if (shards == nullptr) return {field("cluster_enabled", 0)};
  const commands::Shards::Figures figures = shards->figures();
  return {field("cluster_enabled", 1),
          field("shard", shards->local.name()),
          field("shard_map_version", figures.map_version),
          field("shard_slots", figures.slots),
          field("shard_moving_slots", figures.moving_slots),
          field("shards_at_other_sites", figures.at_other_sites),
          field("shards_unreachable", figures.unreachable),
          field("shard_messages_dropped", figures.dropped_messages),
          field("shard_outage", shards->outage)};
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
        field("maxclients", node_.options().max_clients),
        field("tracking_clients", host_.tracking().clients())}},
      {"Memory", memory()},
      {"Persistence", persistence()},
      {"Stats", totals()},
      {"Replication", {field("role", "master"), field("connected_slaves", 0)}},
      {"CPU", processor()},
      {"Commandstats", command_totals(node_.command_log())},
      {"Errorstats", error_totals(node_.command_log())},
      {"Latencystats", command_percentiles(node_.command_log())},
      {"Cluster", cluster_fields(host_.shards())},
      {"CRDT", crdt()},
      {"Homes", homes()},
      {"Keyspace", databases()}};
}

Fields Info::server() {
  const std::int64_t uptime =
      (std::chrono::steady_clock::now() - started_) / std::chrono::seconds(1);
  return {field("redis_version", commands::kRedisVersion),
          field("joinery_version", JOINERY_VERSION),
          field("redis_mode", host_.shards() == nullptr ? "standalone" : "cluster"),
          field("os", "Linux"),
          field("arch_bits", 64),
          field("process_id", getpid()),
          {"run_id", run_text(node_.replica().ledger().run())},
          field("tcp_port", node_.options().port),
          field("server_time_usec", node_.keyspace().time() / 1000),
          field("uptime_in_seconds", uptime),
          field("uptime_in_days", uptime / 86'400)};
}

void Info::sample() {
  constexpr std::size_t kKept = 16;
  samples_.push_back({std::chrono::steady_clock::now(), node_.command_log().calls(),
                      node_.bytes_received, node_.bytes_sent});
  if (samples_.size() > kKept) samples_.pop_front();
  peak_memory_ = std::max(peak_memory_, node_.keyspace().footprint().all);
}

void Info::reset() {
  node_.command_log().reset_counts();
  at_reset_ = counters();
  samples_.clear();
}

Info::Counters Info::counters() {
  const keyspace::Counts& counts = node_.keyspace().counts();
  const auto& denials = host_.users().denials.totals;
  std::uint64_t errors = 0;
  for (const auto& [code, count] : node_.command_log().errors()) errors += count;
  return {{"total_connections_received", clients_.accepted()},
          {"total_commands_processed", node_.command_log().calls()},
          {"total_net_input_bytes", node_.bytes_received},
          {"total_net_output_bytes", node_.bytes_sent},
          {"total_net_repl_input_bytes", traffic_.received},
          {"total_net_repl_output_bytes", traffic_.sent},
          {"total_error_replies", errors},
          {"rejected_connections", clients_.rejected()},
          {"rejected_writes", node_.refused_writes()},
          {"expired_keys", counts.expired},
          {"evicted_keys", counts.evicted},
          {"evicted_clients", clients_.evicted()},
          {"keyspace_hits", counts.hits},
          {"keyspace_misses", counts.misses},
          {"pubsub_dropped_messages", node_.replica().publications().dropped()},
          {"pubsub_closed_subscribers", clients_.overflowed()},
          {"acl_access_denied_cmd", denials[0]},
          {"acl_access_denied_key", denials[1]},
          {"acl_access_denied_auth", denials[2]},
          {"acl_access_denied_channel", denials[3]}};
}

Fields Info::rates() const {
  const auto per_second = [&](std::uint64_t Sample::* count) {
    if (samples_.size() < 2) return 0.0;
    return static_cast<double>(samples_.back().*count - samples_.front().*count) /
           std::chrono::duration<double>(samples_.back().at - samples_.front().at).count();
  };
  return {
      {"instantaneous_ops_per_sec", fmt::format("{:.0f}", per_second(&Sample::calls))},
      {"instantaneous_input_kbps",
       fmt::format("{:.2f}", per_second(&Sample::bytes_received) / 1024)},
      {"instantaneous_output_kbps", fmt::format("{:.2f}", per_second(&Sample::bytes_sent) / 1024)}};
}

Fields Info::totals() {
  Fields fields;
  for (const auto& [name, count] : counters()) {
    fields.push_back(
        field(name, count - (at_reset_.empty() ? 0 : at_reset_[fields.size()].second)));
  }
  std::ranges::copy(rates(), std::back_inserter(fields));
  const commands::Channels& channels = host_.channels();
  fields.insert(fields.end(),
                {field("pubsub_channels", channels.count(commands::TopicType::channel)),
                 field("pubsub_patterns", channels.count(commands::TopicType::pattern)),
                 field("pubsubshard_channels", channels.count(commands::TopicType::shard_channel)),
                 field("tracking_total_keys", host_.tracking().keys()),
                 field("tracking_total_prefixes", host_.tracking().prefixes())});
  return fields;
}

Fields Info::memory() {
  const auto [used, live] = node_.keyspace().footprint();
  const keyspace::Statistics data = node_.keyspace().statistics();
  const std::uint64_t resident = resident_bytes();
  peak_memory_ = std::max(peak_memory_, used);
  Fields fields;
  for (const auto& [name, bytes] :
       Counters{{"used_memory", used},
                {"used_memory_rss", resident},
                {"used_memory_peak", peak_memory_},
                {"total_system_memory", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)},
                {"used_memory_lua", node_.scripts().bytes()},
                {"maxmemory", node_.options().max_memory}}) {
    fields.insert(fields.end(), {field(name, bytes), field(name + "_human", mebibytes(bytes))});
  }
  fields.insert(fields.end(),
                {field("used_memory_dataset", live),
                 field("used_memory_live", live),
                 field("used_memory_dormant", used - live),
                 field("mem_paging_filter",
                       data.paged_expired.filter_bytes + data.paged_tombstones.filter_bytes),
                 field("mem_clients_normal", clients_.buffered_bytes()),
                 {"mem_fragmentation_ratio",
                  fmt::format("{:.2f}", static_cast<double>(resident) /
                                            static_cast<double>(std::max<std::size_t>(used, 1)))},
                 field("mem_fragmentation_bytes", static_cast<std::int64_t>(resident - used)),
                 field("number_of_cached_scripts", node_.scripts().size()),
                 field("number_of_libraries", node_.keyspace().libraries()),
                 field("maxmemory_policy", node_.options().eviction)});
  return fields;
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
          field("aof_current_size", checkpoints.checkpoint_bytes() + checkpoints.journal_bytes()),
          field("aof_base_size", checkpoints.checkpoint_bytes()),
          flag("data_damaged", node_.storage().is_corrupt())};
}

Fields Info::databases() {
  // This leaves out the keys that have just expired, unless they are very many. Sampling would
  // then deal with them all, and finish any long job that holds keys, while every client waited.
  const bool may_sample =
      !node_.is_loading() && node_.keyspace().prepare_size() && !node_.is_busy();
  Fields fields;
  for (keyspace::Db db = 0; db < keyspace::kClientDatabases; ++db) {
    const keyspace::Statistics of = node_.keyspace().statistics(db);
    if (of.keys == 0) continue;
    const Milliseconds ttl = may_sample && of.expiring > 0 ? average_ttl(node_.keyspace(), db) : 0;
    fields.emplace_back(fmt::format("db{}", int{db}),
                        fmt::format("keys={},expires={},avg_ttl={}", of.keys, of.expiring, ttl));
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
