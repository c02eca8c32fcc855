#pragma once

#include "replication/membership/local_member.hpp"
#include "replication/receiving/arrival.hpp"
#include "replication/receiving/clock_guard.hpp"
#include "replication/sending/retention.hpp"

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

  Intake(Environment& env, Ledger& ledger, LocalMember& self, ClockGuard& clock_guard,
         const Reports& reports, const Retention& retention)
      : env_(env),
        ledger_(ledger),
        self_(self),
        clock_guard_(clock_guard),
        reports_(reports),
        retention_(retention) {}

  /// The arrival is a `Batch`, and is prepared.
  Result take_batch(const Peer& sender, Arrival& arrival);

  /// Whether the batch, as a journal holds it, has to wait for the sake of a home.
  [[nodiscard]] bool is_early_for_homes(std::string_view batch) const;

  /// Whether this is a good time to ask a peer for a snapshot.
  [[nodiscard]] bool may_ask_for_snapshot() const;

  /// The batches in the last snapshot of this run. A peer must hear of them before it is asked for
  /// another, since it may then have no need to send one.
  [[nodiscard]] const VersionVector& last_snapshot() const { return last_snapshot_; }

  /// A large message comes in parts, and these count them. They are progress, though no batch is.
  void note_part() { ++parts_; }
  [[nodiscard]] std::uint64_t parts() const { return parts_; }

  /// Whether abandoned snapshots take so much of the journal that a checkpoint should drop them.
  [[nodiscard]] bool wants_checkpoint() const;

 private:
  friend class IncomingSnapshot;

  [[nodiscard]] bool is_another_loading(const VersionVector& staged) const;
  std::optional<Refusal> check_snapshot(const Peer& sender, const History& history);

  Environment& env_;
  Ledger& ledger_;
  LocalMember& self_;
  ClockGuard& clock_guard_;
  const Reports& reports_;
  const Retention& retention_;
  VersionVector last_snapshot_;
  std::uint64_t parts_ = 0;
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

  /// The arrival is a `SnapshotEnd`.
  void complete(Arrival arrival);
  /// Null until it is complete.
  [[nodiscard]] const SnapshotEnd* end() const {
    return end_ ? &std::get<SnapshotEnd>(end_->entry()) : nullptr;
  }

  /// Whether it is complete, and it is this node's turn to load.
  [[nodiscard]] bool may_finish() const;
  /// If the snapshot fits, the ledger goes on to load it.
  Intake::Result finish();

 private:
  Intake& intake_;
  Peer sender_;
  bool has_chunks_ = false;
  std::optional<Arrival> end_;
  Milliseconds completed_at_ = 0;
};

}  // namespace joinery::replication
