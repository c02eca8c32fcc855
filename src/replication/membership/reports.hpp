#pragma once

#include "replication/ledger/ledger.hpp"

namespace joinery::replication {

/// The latest report of each other member, and what follows from them all.
class Reports {
 public:
  /// A report that is known to have been sent just before it came.
  struct SignOfLife {
    Milliseconds at = 0;    ///< By this node's steady clock.
    Milliseconds skew = 0;  ///< How far the member's wall clock was ahead of this node's.
    bool is_relayed = false;
  };

  struct Heard {
    Report report;  ///< With its `ack`.
    std::optional<SignOfLife> sign_of_life;
    RunId passed_over = 0;  ///< Another run, which has reported since and started at a lower batch.
    Milliseconds applied_until = 0;  ///< This node has applied all that it wrote before this time.

    // Since this time by its clock, its reports have come with about this skew.
    Milliseconds in_step_since = 0;
    std::optional<Milliseconds> step_skew;
  };

  explicit Reports(const Ledger& ledger) : ledger_(ledger) {}

  /// The serial for this node's own next report.
  std::uint64_t next_serial() { return ++serial_; }

  /// Keeps a report that has come from the member itself, if it is the latest.
  void take(const Report& report, Milliseconds steady, Milliseconds wall);

  /// The same for one that another member has passed on, and that may be of any age.
  void take_relayed(const Report& report, Milliseconds steady, Milliseconds wall);

  [[nodiscard]] const std::map<ReplicaId, Heard>& all() const { return heard_; }

  /// Null if the member has not reported, or not in the latest of its runs that this node knows.
  [[nodiscard]] const Ack* ack_of(const ReplicaId& writer) const;

  /// Also null if it is another run's, which may be from before the folder was rolled back.
  [[nodiscard]] const Ack* ack_of(const ReplicaId& writer, RunId run) const;

  /// Also null unless the member has this node's roster, and no batch that contradicts its history.
  [[nodiscard]] const Ack* agreeing_ack_of(const ReplicaId& writer) const;

  /// Whether the member's reports are passed over until this node applies these batches, because
  /// its folder was rolled back and they are the first that are known of its new run.
  [[nodiscard]] bool awaits_batches_in(const VersionVector& batches, const ReplicaId& writer) const;

  /// Whether every member has acknowledged this node's roster.
  [[nodiscard]] bool is_roster_agreed() const;

  [[nodiscard]] bool is_held_by(const Peer& peer, const VersionVector& batches) const;

  /// What this node and all its peers hold.
  [[nodiscard]] VersionVector held_by_all() const;

  /// No member is known to have had a report or a batch from it, ever.
  [[nodiscard]] bool is_never_heard(const Peer& peer) const;

  /// The time past which every member has been heard. It also drops the reports of former members.
  Milliseconds horizon();

  /// The least time between two looks at all the reports, whose cost grows with the square of their
  /// number.
  [[nodiscard]] Milliseconds survey_interval() const {
    return std::ssize(ledger_.peers()) * std::ssize(ledger_.peers()) / 50;
  }

 private:
  Heard* keep(const Report& report);
  [[nodiscard]] bool supersedes(const Report& report, const Report& old) const;

  const Ledger& ledger_;
  std::map<ReplicaId, Heard> heard_;
  std::uint64_t serial_ = 0;
};

}  // namespace joinery::replication
