#include "server/node.hpp"

#include "commands/command.hpp"
#include "server/log.hpp"

#include <ctime>

namespace joinery::server {
namespace {

using keyspace::Nanoseconds;

// Clients may be waiting for the keyspace's long jobs, so those get this much of each turn.
constexpr Nanoseconds kTimeForLongJobs = 1'000'000;

Nanoseconds reading_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<Nanoseconds>((time.tv_sec * 1'000'000'000) + time.tv_nsec);
}

// It runs on while the machine sleeps.
Nanoseconds steady_reading() { return reading_of(CLOCK_BOOTTIME); }

std::uint64_t random_bits() {
  std::random_device device;
  return (std::uint64_t{device()} << 32U) | device();
}

engine::Settings engine_settings(const Options& options) {
  engine::Settings settings{
      .replication = {.name = options.name,
                      .cluster = cluster_name(options),
                      .joins = options.join,
                      .is_paused = options.paused,
                      .has_hub = !options.nats.urls.empty(),
                      .has_arbiter = !options.etcd.urls.empty(),
                      .max_journal = options.max_journal,
                      .max_clock_skew = static_cast<Milliseconds>(options.max_clock_skew) * 1000},
      .clock_mode =
          options.clock == "logical" ? keyspace::ClockMode::logical : keyspace::ClockMode::hybrid,
      .syncs_always = options.sync == "always",
      .max_memory = options.max_memory,
      .eviction = *std::ranges::find(keyspace::kEvictionPolicies, options.eviction,
                                     &keyspace::EvictionPolicy::name),
      .max_dormant = options.max_dormant};
  for (const auto& peer : options.peers) settings.replication.peers.push_back(peer.first);
  return settings;
}

}  // namespace

std::string run_text(replication::RunId run) { return fmt::format("{:040x}", run); }

Node::Node(const Options& options, FolderDisk& disk)
    : Engine(engine_settings(options), disk, random_bits(), random_bits),
      options_(options),
      disk_(disk) {
  read_clocks();
  take_options();
}

void Node::take_options() {
  set_limits(engine_settings(options_));
  command_log_.set_limits({.slow = std::chrono::microseconds(options_.slowlog_micros),
                           .most_slow = options_.slowlog_length,
                           .delay = std::chrono::milliseconds(options_.latency_threshold)});
  scripts_.set_max_time(std::chrono::milliseconds(options_.max_script_millis));
}

void Node::read_clocks() {
  if (!is_busy_) set_time(reading_of(CLOCK_REALTIME), steady_reading());
}

Nanoseconds Node::wall_time() const {
  return time_at(reading_of(CLOCK_REALTIME), steady_reading());
}

bool Node::step() {
  const std::uint64_t releases = keyspace().release_count();
  const Nanoseconds began = options_.latency_threshold == 0 ? 0 : steady_reading();
  const bool has_more = work();
  if (has_more) {
    const Nanoseconds end = steady_reading() + kTimeForLongJobs;
    while (keyspace().release_count() == releases && work_on_keys() && steady_reading() < end)
      continue;
  }
  if (began != 0)
    command_log_.note_delay("background-work", std::chrono::nanoseconds(steady_reading() - began),
                            keyspace().now());
  write_notices();
  return has_more;
}

void Node::write_notices() {
  for (replication::Notice& notice : take_notices())
    log::write(notice.is_warning, std::move(notice.text));
}

std::optional<std::string> Node::refusal_of(unsigned traits) {
  if (is_busy_ && !is_loading() && (traits & commands::kAnsweredWhileBusy) == 0) {
    return "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
  }
  if ((traits & (commands::kReads | commands::kWrites)) == 0) return std::nullopt;
  if ((traits & commands::kProbes) == commands::kProbes && (traits & commands::kWrites) == 0)
    return refusal(engine::Access::probe);
  if ((traits & commands::kGrows) == commands::kGrows) return refusal(engine::Access::grow);
  return refusal((traits & commands::kWrites) != 0 ? engine::Access::write : engine::Access::read);
}

}  // namespace joinery::server
