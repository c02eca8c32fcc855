// Loading, background work, and what to refuse. timekeeping.cpp, memory.cpp and disk_failure.cpp
// have the rest.

#include "engine/engine.hpp"

#include "keyspace/invariant.hpp"

#include <fmt/core.h>

namespace joinery::engine {
namespace {

constexpr std::size_t kLargeBatch = 262'144;

}  // namespace

Engine::Engine(Settings settings, Disk& disk, std::uint64_t seed,
               std::function<replication::RunId()> new_run)
    : settings_(std::move(settings)),
      disk_(disk),
      new_run_(std::move(new_run)),
      keyspace_(settings_.replication.name, settings_.clock_mode, seed, settings_.slice) {
  keyspace_.pager().use(disk.page_stores());
  begin_afresh();
  set_limits(settings_);
}

void Engine::set_limits(const Settings& settings) {
  memory_.set_limit(settings.max_memory);
  // With no limit keys need no ratings, but LFU's are also how an operator finds the hot ones.
  const bool rates =
      settings.max_memory != 0 || settings.eviction.order == keyspace::EvictionPolicy::Order::lfu;
  keyspace_.set_eviction(rates ? settings.eviction : keyspace::EvictionPolicy());
  keyspace_.sweeper().set_limit(settings.max_dormant);
  settings_.replication.max_journal = settings.replication.max_journal;
  replica_->set_max_journal(settings.replication.max_journal);
}

void Engine::begin_afresh() {
  replica_ =
      std::make_unique<replication::Replica>(keyspace_, disk_, settings_.replication, new_run_());
  checkpoints_ =
      std::make_unique<Checkpoints>(keyspace_, *replica_, disk_, settings_.checkpoint_slack);
  replica_->set_time(steady_time_);
  is_loading_ = true;
}

void Engine::read_disk() {
  invariant(is_loading_ && keyspace_.statistics().keys == 0,
            "a disk is loaded into an empty keyspace");
  keyspace_.work();  // So keys that have expired are dormant as they come.
  checkpoints_->start(
      disk_.load(keyspace_, replica_->ledger(), [this] { make_room_while_loading(); }));
  replica_->start();
  is_loading_ = false;
}

void Engine::load() {
  read_disk();
  if (disk_.failure()) note_disk_failure();
  if (replica_->clock_guard().is_in_future(keyspace_.clock().time())) {
    warn(fmt::format(
        "the data is stamped {} seconds ahead of the wall clock, and so will every new write be; "
        "other members hold such writes back. Set the clock right, or if it is, see `joinery "
        "rejoin`",
        (keyspace_.clock().time() - keyspace_.time()) / 1'000'000'000));
  }
}

void Engine::stop() {
  replica_->stop();
  if (disk_.failure() && syncs_always()) disk_.discard_unsynced();
}

std::vector<replication::Notice> Engine::take_notices() {
  std::ranges::move(replica_->take_notices(), std::back_inserter(notices_));
  return std::exchange(notices_, {});
}

bool Engine::work() {
  if (disk_.failure()) {
    replica_->work_without_disk();
    try_disk_again();
    return keyspace_.work();
  }
  seal_large_batch();
  bool has_more = replica_->work(/*may_load=*/!memory_.is_behind() &&
                                 memory_.room() != MemoryLimit::Room::coming);
  has_more |= checkpoints_->step(steady_time_);
  if (const auto failure = checkpoints_->take_failure())
    warn("cannot checkpoint or trim the journal, and will try again: " + *failure);
  review_memory();
  return work_on_keys() || has_more;
}

bool Engine::work_on_keys() {
  const bool was_waiting = memory_.is_behind() || memory_.room() == MemoryLimit::Room::coming;
  const bool has_more = make_room();
  return keyspace_.work() || has_more ||
         (was_waiting && !memory_.waits_for_disk() && !disk_.failure());
}

std::optional<std::string> Engine::refusal(Access access) {
  if (is_loading_) return "LOADING Joinery is loading the dataset in memory";
  if (!replica_->is_ready()) {
    return replica_->ledger().is_loading()
               ? "LOADING Joinery is loading a snapshot from a peer"
               : "LOADING Joinery is waiting to join its cluster; its log says for what";
  }
  if (access == Access::read) return std::nullopt;
  std::optional<std::string> error = disk_error();
  if (!error && access == Access::grow) error = memory_error();
  if (error && access != Access::probe) ++refused_writes_;
  return error;
}

void Engine::seal() {
  if (!has_open_batch()) return;
  replica_->ledger().seal();
  replica_->homes().end_rounds();
  sealed_extent_ = disk_.end();
}

void Engine::seal_large_batch() {
  if (keyspace_.batch().size() >= kLargeBatch) replica_->ledger().seal();
}

}  // namespace joinery::engine
