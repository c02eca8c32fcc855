#pragma once

#include "engine/disk.hpp"

namespace joinery::engine {

/// A checkpoint is due when the disk holds twice the data, and this much more.
struct CheckpointSlack {
  std::uint64_t while_busy = std::uint64_t{32} << 20U;
  std::uint64_t while_idle = std::uint64_t{1} << 20U;
};

/// Keeps the disk in proportion to the data: it decides when to checkpoint, feeds the chunks to the
/// disk one each turn, and drops the journal that nobody needs any more.
class Checkpoints {
 public:
  Checkpoints(keyspace::Keyspace& keyspace, replication::Replica& replica, Disk& disk,
              CheckpointSlack slack)
      : keyspace_(keyspace), replica_(replica), disk_(disk), slack_(slack) {}

  /// The disk has been loaded, from this one.
  void start(Disk::Checkpoint loaded) {
    last_ = loaded;
    last_time_ = keyspace_.now();
  }

  /// Returns whether there is more to do at once.
  bool step(Milliseconds now);

  /// Why the last checkpoint or trim failed, if one has since the last call.
  std::optional<std::string> take_failure() { return std::exchange(failure_, {}); }

  void request() { is_requested_ = true; }

  /// The disk has failed, and taken the one under way with it.
  void abandon();

  [[nodiscard]] bool is_running() const { return phase_ != Phase::idle || is_requested_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] Milliseconds last_time() const { return last_time_; }
  [[nodiscard]] bool has_last_failed() const { return has_last_failed_; }
  [[nodiscard]] std::uint64_t checkpoint_bytes() const { return last_.bytes; }

  /// What is kept for a restart, or for a peer.
  [[nodiscard]] std::uint64_t journal_bytes() const;

 private:
  enum class Phase : std::uint8_t { idle, scanning, committing };

  [[nodiscard]] std::uint64_t replay_bytes() const { return disk_.appended_bytes() - last_offset_; }
  bool is_due(Milliseconds now);
  void begin();
  bool scan();
  void conclude(Disk::Outcome outcome, Milliseconds now);

  keyspace::Keyspace& keyspace_;
  replication::Replica& replica_;
  Disk& disk_;
  CheckpointSlack slack_;

  Phase phase_ = Phase::idle;
  bool is_requested_ = false;
  std::uint64_t begun_offset_ = 0;
  std::uint64_t begun_data_ = 0;

  Disk::Checkpoint last_;
  std::uint64_t last_offset_ = 0;
  std::uint64_t last_excess_ = 0;  // How much larger it was than the data.
  Milliseconds last_time_ = 0;
  std::uint64_t count_ = 0;
  bool has_last_failed_ = false;
  std::optional<std::string> failure_;

  Position trimmed_ = 0;
  Position seen_end_ = 0;
  Milliseconds written_at_ = 0;
  Milliseconds next_look_ = 0;
};

}  // namespace joinery::engine
