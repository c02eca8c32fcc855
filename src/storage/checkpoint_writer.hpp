#pragma once

#include "storage/store.hpp"
#include "storage/worker.hpp"

namespace joinery::storage {

/// Writes checkpoints, and drops what they replace, on a thread of its own.
class CheckpointWriter {
 public:
  /// How the work since the last outcome went.
  struct Outcome {
    std::optional<Checkpoint> committed;
    std::optional<std::string> failure;
  };

  CheckpointWriter(Store& store, std::function<void()> wake);

  /// Whether to add a chunk now: only a few may wait for the disk.
  [[nodiscard]] bool has_room() const { return worker_.load() < 8; }
  [[nodiscard]] bool is_idle() const { return worker_.load() == 0; }

  void begin();
  void add(std::string chunk);

  /// The journal must be durable up to `replay_to`.
  void commit(Position replay_from, Position replay_to, std::string header);

  void drop_entries_before(Position position);

  /// Only while it is idle.
  Outcome take_outcome() { return std::exchange(outcome_, {}); }

 private:
  void attempt(std::function<void()> step);

  Store& store_;
  std::optional<Store::CheckpointFile>
      file_;  // Gone after a failure, whose later steps then do nothing.
  Outcome outcome_;
  Worker worker_;
};

}  // namespace joinery::storage
