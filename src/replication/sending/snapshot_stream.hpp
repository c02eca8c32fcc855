#pragma once

#include "keyspace/snapshot.hpp"
#include "replication/site.hpp"

namespace joinery::replication {

/// A copy of this node's state, for a peer or a backup, as journal entries: the snapshot's chunks,
/// the batches made meanwhile as more chunks, and a `SnapshotEnd`. Together they are of one
/// instant.
///
/// While it lives, nothing is forgotten, and the journal keeps those batches up to its cap.
class SnapshotStream {
 public:
  explicit SnapshotStream(Site& site);
  SnapshotStream(const SnapshotStream&) = delete;
  SnapshotStream& operator=(const SnapshotStream&) = delete;
  ~SnapshotStream() { site_.streams.erase(&copied_); }

  /// Nothing while it waits for the disk, once it is done, or if it has failed.
  std::optional<std::string> next_entry();

  [[nodiscard]] bool is_done() const { return is_done_; }

  /// The journal has lost a batch that it needs, or this node has itself taken a snapshot.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  /// Once it is done, the batches that it holds.
  [[nodiscard]] const VersionVector& batches() const { return copied_; }

 private:
  std::string chunk_of(std::string_view deltas);

  Site& site_;
  keyspace::Snapshot snapshot_;
  std::uint64_t snapshots_loaded_;
  VersionVector copied_;
  std::optional<SnapshotEnd> end_;
  Position extent_ = 0;  // Of the journal, when the snapshot's chunks ended.
  bool has_begun_ = false;
  bool is_done_ = false;
  bool has_failed_ = false;
};

}  // namespace joinery::replication
