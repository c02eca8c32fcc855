#pragma once

#include "replication/environment.hpp"
#include "replication/membership/reports.hpp"

namespace joinery::replication {

/// Decides when this node raises its cluster's level.
///
/// A cluster that has run at a level stays there until an operator raises it, so that any member
/// can go back to an older program. A new cluster raises itself. But a founder cannot tell at once
/// that its cluster is new, so it writes level 1 until it has heard from every other member.
class Levels {
 public:
  Levels(Environment& env, Ledger& ledger, const Reports& reports)
      : env_(env), ledger_(ledger), reports_(reports) {}

  /// The ledger's level, or the top one for as long as the cluster seems to be new.
  [[nodiscard]] Level announced() const;

  /// Raises the cluster to the top level, or else says which members stand in the way, and why.
  std::optional<std::string> upgrade();

  /// For a command that needs the top level. Raises a node that is alone, or whose cluster seems
  /// new. Returns whether it is at that level.
  bool raise_for_command();

  /// Raises a new cluster, once that is certain, and logs any rise.
  void review();

 private:
  [[nodiscard]] Level top() const { return env_.settings().top_level; }
  [[nodiscard]] bool seems_new() const;
  [[nodiscard]] std::optional<std::string> objection_of(const Peer& peer) const;

  Environment& env_;
  Ledger& ledger_;
  const Reports& reports_;
  std::optional<Level> logged_;
};

}  // namespace joinery::replication
