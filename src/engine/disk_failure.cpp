// What the engine does when the disk fails, or turns out to be damaged.

#include "engine/engine.hpp"

namespace joinery::engine {
namespace {

constexpr Milliseconds kProbeInterval = 500;
constexpr Milliseconds kLongestRetry = 30'000;

}  // namespace

bool Engine::poll_disk() {
  if (disk_.failure()) return false;
  disk_.poll();
  if (disk_.is_damaged()) seal();  // It can still be written, so no write is refused half way.
  replica_->ledger().set_durable(disk_.durable());
  return disk_.failure().has_value();
}

void Engine::recover() {
  note_disk_failure();
  checkpoints_->abandon();
  replica_->end_backup();  // It may need entries that can no longer be read.
  sealed_extent_ = 0;
  if (disk_.is_damaged()) return;  // Memory is the one good copy.
  if (!syncs_always()) return;     // Those writes were acknowledged, so they wait for the disk.

  // Memory holds writes that have been refused, and nobody may read them.
  const replication::Pauses pauses = replica_->pauses();
  disk_.discard_unsynced();
  keyspace_.clear();
  begin_afresh();
  read_disk();
  replica_->pause(std::nullopt, pauses.by_default);
  for (const std::string& peer : pauses.exceptions) replica_->pause(peer, !pauses.by_default);
}

void Engine::note_disk_failure() {
  const std::string cause = disk_.failure().value_or("");
  warn(disk_.is_damaged()
           ? "the data folder is damaged, and writes are refused; take a backup before you stop "
             "this node: " +
                 cause
           : "the disk fails, and writes are refused until it works again: " + cause);
  // One that fails again at once is tried less and less often, since each failure costs a reload.
  const bool is_relapse = steady_time_ < next_retry_ + kLongestRetry && retry_interval_ != 0;
  retry_interval_ = is_relapse ? std::min(2 * retry_interval_, kLongestRetry) : kProbeInterval;
  next_retry_ = steady_time_ + retry_interval_;
}

void Engine::try_disk_again() {
  if (steady_time_ < next_retry_ || disk_.is_damaged()) return;
  next_retry_ = steady_time_ + kProbeInterval;
  if (disk_.reopen()) inform("the disk works again");
  if (disk_.is_damaged()) note_disk_failure();
}

std::optional<std::string> Engine::disk_error() const {
  if (!disk_.failure()) return std::nullopt;
  return (disk_.is_damaged() ? "MISCONF The data folder is damaged, so writes are refused: "
                             : "MISCONF Errors writing to the disk, so writes are refused until it "
                               "works again: ") +
         *disk_.failure();
}

}  // namespace joinery::engine
