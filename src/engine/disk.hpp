#pragma once

#include "replication/replica.hpp"

namespace joinery::engine {

using keyspace::Milliseconds;
using keyspace::Position;

/// What the engine needs of a data folder. While the folder is sound, only `load`, `read` and
/// `reopen` may wait for the disk.
class Disk : public replication::Journal {
 public:
  struct Checkpoint {
    Position replay_from = 0;
    std::uint64_t bytes = 0;
  };

  /// How the checkpoint work since the last outcome went.
  struct Outcome {
    std::optional<Checkpoint> committed;
    std::optional<std::string> failure;
  };

  /// Merges the last checkpoint, replays the journal, and returns which checkpoint that was.
  /// It calls `make_room` after each slice of cells.
  virtual Checkpoint load(keyspace::Keyspace& keyspace, replication::Ledger& ledger,
                          const std::function<void()>& make_room) = 0;

  /// They are empty at first.
  virtual keyspace::PageStores page_stores() = 0;

  // The journal. What these say changes only in `poll`, or by the engine's own calls.

  virtual void poll() = 0;
  [[nodiscard]] virtual Position durable() const = 0;
  [[nodiscard]] virtual std::uint64_t unsynced_bytes() const = 0;

  /// All that has been appended, and what there was to replay at the start.
  [[nodiscard]] virtual std::uint64_t appended_bytes() const = 0;

  /// Why it cannot be written. Until `reopen`, entries only wait in memory.
  [[nodiscard]] virtual const std::optional<std::string>& failure() const = 0;

  /// The failure is that what it holds cannot be read back.
  [[nodiscard]] virtual bool is_damaged() const = 0;

  /// After a failure: forgets the entries that wait.
  virtual void discard_unsynced() = 0;

  /// After a failure: tries again, with the entries that wait. Returns whether it works.
  virtual bool reopen() = 0;

  // Checkpoints, which are written in the background. Not after a failure.

  virtual void begin_checkpoint() = 0;
  [[nodiscard]] virtual bool has_room_for_chunk() = 0;
  virtual void add_chunk(std::string chunk) = 0;
  virtual void commit_checkpoint(replication::Replica::Closing closing) = 0;
  virtual void drop_entries_before(Position position) = 0;

  /// Nothing while any of that is still under way.
  virtual std::optional<Outcome> take_outcome() = 0;
};

}  // namespace joinery::engine
