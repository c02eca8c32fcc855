#pragma once

#include "replication/ledger/ledger.hpp"

namespace joinery::replication {

/// What each other member has last said of itself.
class Reports {
 public:
  struct Heard {
    Report report;           ///< With its `ack`.
    Milliseconds at = 0;     ///< By this node's steady clock.
    Milliseconds skew = 0;   ///< How far its wall clock was ahead of this node's.
    Milliseconds until = 0;  ///< This node has applied all that it wrote before this time.
  };

  explicit Reports(const Ledger& ledger) : ledger_(ledger) {}

  /// Keeps it if it is the member's latest.
  void take(const Report& report, Milliseconds steady, Milliseconds wall);

  [[nodiscard]] const std::map<ReplicaId, Heard>& all() const { return heard_; }

  /// Null if the member has not been heard, or not in its latest run that this node knows.
  [[nodiscard]] const Ack* ack_of(const ReplicaId& writer) const;

  /// Null too unless it has the same member list, and no other history.
  [[nodiscard]] const Ack* agreeing_ack_of(const ReplicaId& writer) const;

  /// What this node and all its peers hold.
  [[nodiscard]] VersionVector held_by_all() const;

  /// The time past which every member has been heard. It also drops those who have left.
  Milliseconds horizon();

 private:
  [[nodiscard]] bool supersedes(const Report& report, const Report& old) const;

  const Ledger& ledger_;
  std::map<ReplicaId, Heard> heard_;
};

}  // namespace joinery::replication
