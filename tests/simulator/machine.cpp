#include "simulator/machine.hpp"

namespace joinery::simulator {
namespace {

constexpr Milliseconds kFirstDay = 1'800'000'000'000;

keyspace::Nanoseconds nanoseconds(Milliseconds time) {
  return static_cast<keyspace::Nanoseconds>(time) * 1'000'000;
}

}  // namespace

void Machine::start(replication::RunId run, Milliseconds now) {
  wall_clock_ = {};
  keyspace_ = std::make_unique<keyspace::Keyspace>(name(), clock_mode, run);
  replica_ = std::make_unique<replication::Replica>(*keyspace_, disk, settings, run);
  set_time(now);
  disk.load(*keyspace_, ledger());
  replica_->start();
}

void Machine::crash() {
  replica_.reset();
  disk.lose_unsynced();
}

void Machine::prepare_rejoin(std::uint64_t generation) {
  disk = {};
  disk.append(replication::entry_bytes(
      replication::MemberState{.is_joining = true, .replaces = generation}));
  disk.sync(disk.end());
}

void Machine::set_time(Milliseconds now) {
  keyspace_->set_time(wall_clock_.follow(nanoseconds(kFirstDay + now + skew), nanoseconds(now)));
  replica_->set_time(now);
}

void Machine::sync(Position extent) {
  disk.sync(extent);
  ledger().set_durable(disk.durable());
}

bool Machine::advance_checkpoint() {
  if (replica_->may_checkpoint()) {
    replica_->begin_checkpoint();
  } else if (std::optional<std::string> chunk = replica_->next_chunk()) {
    disk.add_chunk(std::move(*chunk));
  } else if (auto closing = replica_->close_checkpoint()) {
    disk.commit(std::move(*closing));
    disk.trim(replica_->oldest_needed());
    return true;
  }
  return false;
}

}  // namespace joinery::simulator
