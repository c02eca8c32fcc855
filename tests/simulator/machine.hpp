#pragma once

#include "engine/engine.hpp"
#include "simulator/disk.hpp"

namespace joinery::simulator {

using keyspace::Milliseconds;

/// One member: the real engine, with a disk and a clock that are not.
class Machine {
 public:
  explicit Machine(replication::Settings its_settings) : settings(std::move(its_settings)) {}

  [[nodiscard]] const std::string& name() const { return settings.name; }
  [[nodiscard]] bool is_up() const { return engine_ != nullptr; }
  [[nodiscard]] bool is_ready() const { return is_up() && engine_->replica().is_ready(); }
  [[nodiscard]] bool is_halted() const { return is_up() && engine_->replica().is_halted(); }

  /// It has no links while its disk fails.
  [[nodiscard]] bool can_link() const { return is_up() && !disk.failure(); }

  engine::Engine& engine() { return *engine_; }
  keyspace::Keyspace& keyspace() { return engine_->keyspace(); }
  replication::Replica& replica() { return engine_->replica(); }
  replication::Ledger& ledger() { return replica().ledger(); }

  void start(const std::function<replication::RunId()>& new_run, Milliseconds now);

  /// Its links must have been closed.
  void crash();

  /// Empties the disk, as `joinery rejoin` does. It must be down.
  void prepare_rejoin(std::uint64_t generation);

  void set_time(Milliseconds now);
  void sync(Position extent);
  void sync() { sync(disk.end()); }

  /// Does a little background work, and seals the turn's batch.
  void step();

  /// Begins a checkpoint, or takes it one step on. Returns whether that has finished it.
  bool advance_checkpoint();

  replication::Settings settings;
  engine::Settings engine_settings;  ///< All but its `replication`.
  Disk disk;
  bool is_frozen = false;  ///< As by SIGSTOP: it takes no turn, and reads nothing.
  int pace = 100;          ///< Of its steady clock, in percent. Change it only while it is down.
  Milliseconds skew = 0;   ///< How far its wall clock is ahead.

 private:
  std::unique_ptr<engine::Engine> engine_;
};

}  // namespace joinery::simulator
