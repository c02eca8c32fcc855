#pragma once

#include "keyspace/snapshot.hpp"
#include "replication/core.hpp"

namespace joinery::replication {

/// A copy of this node's state, for a peer or a backup, as journal entries. First come the
/// keyspace's cells in chunks, then the batches made meanwhile as more chunks, and last a
/// `SnapshotEnd`. Together they are of one instant.
///
/// While it lives, no tombstone is forgotten.
class SnapshotStream {
 public:
  enum class State : std::uint8_t {
    scanning,    ///< To `replaying`, after the last cell.
    replaying,   ///< To `done`, once all that it has given is durable; or to `overrun`.
    done,        ///< It has given the `SnapshotEnd`.
    overrun,     ///< The journal has dropped a batch that it needs.
    superseded,  ///< This node has itself taken a snapshot, or its level or its homes have changed.
  };

  explicit SnapshotStream(Core& core);

  /// Nothing while it waits for the disk or a merge, once it is done, or if it has failed.
  std::optional<std::string> next_entry();

  /// It may then end with writes that are not durable. That is never right for a peer.
  void include_unsynced() { includes_unsynced_ = true; }

  [[nodiscard]] State state() const { return state_; }
  /// The level or the homes have changed, so that another stream may well succeed.
  [[nodiscard]] bool is_outdated() const { return is_outdated_; }
  [[nodiscard]] bool is_done() const { return state_ == State::done; }
  [[nodiscard]] bool has_failed() const { return state_ > State::done; }

  /// Once it is done: has the journal keep what follows it for this peer, and returns the batches
  /// that it includes.
  VersionVector hand_over_to(const std::string& peer);

 private:
  std::optional<std::string> scan();
  std::optional<std::string> replay();
  std::string chunk_of(std::string_view deltas);

  Core& core_;
  State state_ = State::scanning;
  keyspace::Snapshot cells_;
  Retention::Pin pin_;
  std::uint64_t snapshots_taken_;
  std::uint64_t voidings_;
  Level level_;
  bool is_outdated_ = false;
  bool has_given_chunk_ = false;
  bool includes_unsynced_ = false;

  // As of the end of the scan.
  SnapshotEnd end_;
  HomeState homes_;
  Position extent_ = 0;
};

}  // namespace joinery::replication
