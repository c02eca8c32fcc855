#pragma once

#include "replication/membership/reports.hpp"

namespace joinery::replication {

/// Drops tombstones once no write that they beat can arrive any more.
///
/// It works in rounds. A round marks the tombstones that there are, and waits until every member
/// has acknowledged the batches that made them. It then waits until this node has applied all that
/// each had applied by then, which includes all that was written without seeing those tombstones.
class Forgetting {
 public:
  Forgetting(keyspace::Keyspace& keyspace, Ledger& ledger, const Reports& reports)
      : keyspace_(keyspace), ledger_(ledger), reports_(reports) {}

  /// Does nothing if a round is under way, or there are no tombstones.
  void begin_round();

  /// Does a little, and returns whether there is more to do at once. It looks at the
  /// acknowledgements only if it `may_survey`.
  bool step(bool may_survey);

  /// When the round began, by the wall clock, if it is waiting for the members.
  [[nodiscard]] std::optional<Milliseconds> waiting_since() const {
    return round_ && !round_->is_safe ? std::optional(round_->began_at) : std::nullopt;
  }

  /// Whether the round waits for this member's acknowledgement.
  [[nodiscard]] bool waits_for(const Peer& peer) const;

 private:
  // What the members had applied when they acknowledged, and under which conditions that counts.
  struct Acknowledged {
    VersionVector applied;
    std::uint64_t roster = 0;
    std::vector<RunId> runs;
  };

  struct Round {
    std::uint64_t mark;
    VersionVector batches;
    Milliseconds began_at;
    std::optional<Acknowledged> acknowledged;
    bool is_safe = false;
  };

  [[nodiscard]] std::optional<Acknowledged> acknowledgements() const;
  [[nodiscard]] bool still_counts(const Acknowledged& acknowledged) const;
  bool has_become_safe(Round& round);

  keyspace::Keyspace& keyspace_;
  Ledger& ledger_;
  const Reports& reports_;
  std::optional<Round> round_;
};

}  // namespace joinery::replication
