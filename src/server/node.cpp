#include "server/node.hpp"

#include "commands/command.hpp"
#include "server/log.hpp"
#include "storage/error.hpp"

#include <ctime>

namespace joinery::server {
namespace {

using keyspace::Nanoseconds;

constexpr std::size_t kLargeBatch = 262'144;
constexpr std::chrono::microseconds kBackgroundPause{2000};
constexpr Nanoseconds kNoticeableJump = 5'000'000'000;
constexpr Milliseconds kProbeInterval = 500;
constexpr Milliseconds kLongestRetry = 30'000;

Nanoseconds reading_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<Nanoseconds>((time.tv_sec * 1'000'000'000) + time.tv_nsec);
}

std::uint64_t random_bits() {
  std::random_device device;
  return (std::uint64_t{device()} << 32U) | device();
}

replication::Settings replication_settings(const Options& options) {
  replication::Settings settings{
      .name = options.name,
      .cluster = options.cluster,
      .joins = options.join,
      .is_paused = options.paused,
      .has_hub = !options.nats.urls.empty(),
      .max_journal = options.max_journal,
      .max_clock_skew = static_cast<Milliseconds>(options.max_clock_skew) * 1000};
  for (const auto& peer : options.peers) settings.peers.push_back(peer.first);
  return settings;
}

}  // namespace

std::string run_text(replication::RunId run) { return fmt::format("{:040x}", run); }

Node::Node(const Options& options, std::function<void()> wake, rocksdb::Env* env)
    : options_(options),
      syncs_always_(options.sync == "always"),
      keyspace_(
          options.name,
          options.clock == "logical" ? keyspace::ClockMode::logical : keyspace::ClockMode::hybrid,
          random_bits()),
      storage_({.folder = options.dir,
                .identity = {options.name, options.clock},
                .pause = syncs_always_ ? std::chrono::microseconds() : kBackgroundPause,
                .env = env},
               std::move(wake)) {}

void Node::load() {
  // A run's id is in every batch, and 48 bits are plenty to tell two apart.
  replica_ =
      std::make_unique<replication::Replica>(keyspace_, static_cast<Journal&>(*this),
                                             replication_settings(options_), random_bits() >> 16U);
  read_clocks();
  replication::Ledger& ledger = replica_->ledger();
  storage_.load({.header = [&](std::string_view note) { ledger.restore(note); },
                 .chunk = [&](std::string_view chunk) { keyspace_.merge(chunk); },
                 .entry = std::bind_front(&replication::Ledger::replay, &ledger)});
  checkpoints_ = std::make_unique<Checkpoints>(keyspace_, *replica_, storage_);
  read_clocks();
  replica_->start();
  if (replica_->clock_guard().is_in_future(keyspace_.clock().time())) {
    log::warn(
        "the data is stamped {} seconds ahead of the wall clock, and so will every new write be; "
        "other "
        "members hold such writes back. Set the clock right, or if it is, see `joinery rejoin`",
        (keyspace_.clock().time() - keyspace_.time()) / 1'000'000'000);
  }
}

void Node::close() {
  replica_->stop();
  if (storage_.failure() && syncs_always_) storage_.discard_unsynced();
  storage_.close();
}

Nanoseconds Node::wall_time() {
  return wall_clock_.follow(reading_of(CLOCK_REALTIME), reading_of(CLOCK_BOOTTIME));
}

void Node::read_clocks() {
  if (is_busy_) return;
  const Nanoseconds steady = reading_of(CLOCK_BOOTTIME);  // It runs on while the machine sleeps.
  const Nanoseconds wall = reading_of(CLOCK_REALTIME);
  keyspace_.set_time(wall_clock_.follow(wall, steady));
  steady_time_ = static_cast<Milliseconds>(steady / 1'000'000);
  replica_->set_time(steady_time_);

  const Nanoseconds jump = wall - keyspace_.time();
  if (!std::exchange(has_clock_jumped_, jump > kNoticeableJump) && has_clock_jumped_) {
    log::warn(
        "the wall clock has jumped {} seconds ahead, and is not followed; if it is right, restart "
        "this node",
        jump / 1'000'000'000);
  }
}

bool Node::poll_disk() {
  if (storage_.failure()) return false;
  storage_.poll();
  replica_->ledger().set_durable(storage_.durable());
  return storage_.failure().has_value();
}

void Node::recover() {
  log::warn("the disk fails, and writes are refused until it works again: {}",
            storage_.failure().value_or(""));
  // One that fails again at once is tried less and less often, since each failure costs a reload.
  const bool is_relapse = steady_time_ < next_retry_ + kLongestRetry && retry_interval_ != 0;
  retry_interval_ = is_relapse ? std::min(2 * retry_interval_, kLongestRetry) : kProbeInterval;
  next_retry_ = steady_time_ + retry_interval_;
  checkpoints_->abandon();
  sealed_extent_ = 0;
  if (!syncs_always_) return;  // Those writes were acknowledged, so they wait for the disk.

  // Memory holds writes that have been refused, and nobody may read them.
  const replication::Pauses pauses = replica_->pauses();
  storage_.discard_unsynced();
  keyspace_.clear();
  load();
  replica_->pause(std::nullopt, pauses.by_default);
  for (const std::string& peer : pauses.exceptions) replica_->pause(peer, !pauses.by_default);
}

void Node::try_disk_again() {
  if (steady_time_ < next_retry_) return;
  next_retry_ = steady_time_ + kProbeInterval;
  try {
    storage_.reopen();
    log::info("the disk works again");
  } catch (const storage::StorageError&) {  // NOLINT(*-empty-catch): the failure stands
  }
}

std::optional<std::string> Node::disk_error() const {
  if (!storage_.failure()) return std::nullopt;
  return "MISCONF Errors writing to the disk, so writes are refused until it works again: " +
         *storage_.failure();
}

bool Node::step() {
  if (storage_.failure()) {
    try_disk_again();
    return false;
  }
  bool has_more = replica_->is_ready() && is_short_of_memory() && keyspace_.expire(keyspace_.now());
  seal_large_batch();
  has_more |= keyspace_.work();
  has_more |= replica_->work();
  has_more |= checkpoints_->step(steady_time_);
  for (replication::Notice& notice : replica_->take_notices())
    log::write(notice.is_warning, std::move(notice.text));
  return has_more;
}

bool Node::is_short_of_memory() const {
  return options_.max_memory != 0 && keyspace_.statistics().bytes > options_.max_memory;
}

std::optional<std::string> Node::refusal(unsigned traits) {
  if (is_busy_ && (traits & commands::kAnsweredWhileBusy) == 0) {
    return "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
  }
  if ((traits & (commands::kReads | commands::kWrites)) == 0) return std::nullopt;
  if (!replica_->is_ready()) {
    return replica_->ledger().is_loading()
               ? "LOADING Joinery is loading a snapshot from a peer"
               : "LOADING Joinery is waiting to join its cluster; its log says for what";
  }
  if ((traits & commands::kWrites) != 0 && storage_.failure()) return disk_error();
  if ((traits & commands::kGrows) == commands::kGrows) {
    while (is_short_of_memory() && keyspace_.expire(keyspace_.now())) continue;
    if (is_short_of_memory()) return "OOM command not allowed when used memory > 'maxmemory'.";
  }
  return std::nullopt;
}

std::uint64_t Node::last_batch() {
  const replication::Ledger& ledger = replica_->ledger();
  return replication::number_in(ledger.applied(), ledger.writer()) + (has_open_batch() ? 1 : 0);
}

void Node::seal() {
  if (!has_open_batch()) return;
  replica_->ledger().seal();
  sealed_extent_ = storage_.end();
}

void Node::seal_large_batch() {
  if (keyspace_.batch().size() >= kLargeBatch && !is_busy_) replica_->ledger().seal();
}

}  // namespace joinery::server
