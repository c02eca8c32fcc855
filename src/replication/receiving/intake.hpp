#pragma once

#include "replication/membership/local_member.hpp"
#include "replication/receiving/arrival.hpp"
#include "replication/receiving/clock_guard.hpp"

namespace joinery::replication {

/// Checks the data that peers send, however it came, and passes what fits to the ledger. Any of it
/// may halt this node, or throw `DecodeError`.
class Intake {
 public:
  /// What became of the data. With none of these, it was a repeat.
  struct Result {
    std::optional<Position> stored;
    bool must_wait = false;  ///< Batches before it are missing, or it is stamped in the future.
    std::optional<Refusal> refusal;
  };

  Intake(Environment& env, Ledger& ledger, LocalMember& self, ClockGuard& clock_guard)
      : env_(env), ledger_(ledger), self_(self), clock_guard_(clock_guard) {}

  /// The arrival is a `Batch`, and is prepared.
  Result take_batch(const Peer& sender, Arrival& arrival);

  /// Whether this is a good time to ask a peer for a snapshot.
  [[nodiscard]] bool may_ask_for_snapshot() const;

  /// Whether abandoned snapshots take so much of the journal that a checkpoint should drop them.
  [[nodiscard]] bool wants_checkpoint() const;

 private:
  friend class IncomingSnapshot;

  std::optional<Refusal> check_snapshot(const Peer& sender, const History& history);

  Environment& env_;
  Ledger& ledger_;
  LocalMember& self_;
  ClockGuard& clock_guard_;
  Milliseconds abandoned_at_ = 0;
};

/// A peer's snapshot, while its chunks are staged in the journal. There is at most one at a time.
/// Destroying it before `finish` has stored it abandons the chunks.
class IncomingSnapshot {
 public:
  /// The ledger must not be taking a snapshot.
  IncomingSnapshot(Intake& intake, Peer sender);
  IncomingSnapshot(const IncomingSnapshot&) = delete;
  IncomingSnapshot& operator=(const IncomingSnapshot&) = delete;
  ~IncomingSnapshot();

  /// The arrival is a `Chunk`, and is prepared.
  void add(const Arrival& arrival);

  /// The arrival is a `SnapshotEnd`. If the snapshot fits, the ledger goes on to load it.
  Intake::Result finish(const Arrival& arrival);

 private:
  Intake& intake_;
  Peer sender_;
  bool has_chunks_ = false;
};

}  // namespace joinery::replication
