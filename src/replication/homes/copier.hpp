#pragma once

#include "keyspace/snapshot.hpp"
#include "replication/homes/probes.hpp"

namespace joinery::replication {

/// Writes out a prefix's cells, once in each term that this node has opened, if a member has had to
/// drop its own. They go in ordinary batches, with their stamps, so they change nothing elsewhere.
class Copier {
 public:
  Copier(Core& core, Probes& probes) : core_(core), probes_(probes) {}

  /// Whether any member waits for a copy. Nobody may forget a tombstone meanwhile, since the copy
  /// may hold a cell that it beats.
  [[nodiscard]] bool is_any_awaited() const;

  /// Returns whether there is more to do at once. Not during a merge.
  bool step();

 private:
  struct Copy {
    Prefix prefix;
    Stamp term;
    keyspace::Snapshot cells;
    std::deque<std::uint64_t> batches;  // The last few.
  };

  void begin();
  [[nodiscard]] bool is_wanted(const Prefix& prefix) const;
  [[nodiscard]] std::vector<ReplicaId> receivers(const Prefix& prefix) const;
  bool has_oldest_arrived();

  Core& core_;
  Probes& probes_;
  std::optional<Copy> copy_;
  Milliseconds next_probe_ = 0;
};

}  // namespace joinery::replication
