#pragma once

#include "keyspace/wall_clock.hpp"
#include "simulator/disk.hpp"

namespace joinery::simulator {

using keyspace::Milliseconds;

/// One member: the real keyspace and replica, with a disk and a clock that are not.
class Machine {
 public:
  explicit Machine(replication::Settings its_settings) : settings(std::move(its_settings)) {}

  [[nodiscard]] const std::string& name() const { return settings.name; }
  [[nodiscard]] bool is_up() const { return replica_ != nullptr; }
  [[nodiscard]] bool is_ready() const { return is_up() && replica_->is_ready(); }
  [[nodiscard]] bool is_halted() const { return is_up() && replica_->is_halted(); }
  keyspace::Keyspace& keyspace() { return *keyspace_; }
  replication::Replica& replica() { return *replica_; }
  replication::Ledger& ledger() { return replica_->ledger(); }

  void start(replication::RunId run, Milliseconds now);

  /// Its links must have been closed.
  void crash();

  /// Empties the disk, as `joinery rejoin` does. It must be down.
  void prepare_rejoin(std::uint64_t generation);

  void set_time(Milliseconds now);
  void sync(Position extent);
  void sync() { sync(disk.end()); }

  /// Begins a checkpoint, or takes it one step on. Returns whether that has finished it.
  bool advance_checkpoint();

  replication::Settings settings;
  keyspace::ClockMode clock_mode = keyspace::ClockMode::hybrid;
  Disk disk;
  Milliseconds skew = 0;  ///< How far its wall clock is ahead.

 private:
  keyspace::WallClock wall_clock_;
  std::unique_ptr<keyspace::Keyspace> keyspace_;
  std::unique_ptr<replication::Replica> replica_;
};

}  // namespace joinery::simulator
