#pragma once

#include "keyspace/keyspace.hpp"

#include <set>

namespace joinery::admin {

/// Tells a member's clients' deltas from those that the member wrote by itself: expiries, and the
/// tidying of deadlines and hidden elements. Those only matter beside the stamps that they were
/// written for. Replayed as commands they would be new writes, and delete keys that are alive.
class ClientWrites {
 public:
  explicit ClientWrites(ReplicaId writer) : writer_(std::move(writer)) {}

  /// Takes each of the writer's deltas in order. `before` is the keyspace just before the delta.
  /// For one that a checkpoint already holds it is null, and the stamps alone have to tell.
  bool is_from_client(const keyspace::Delta& delta, keyspace::Keyspace* before);

 private:
  [[nodiscard]] bool has_stamp_of_upkeep(const keyspace::Delta& delta) const;

  ReplicaId writer_;
  std::uint64_t latest_time_ = 0;
  std::set<std::uint64_t> overdue_times_;  // Of deadlines that were stamped later than they fell.
};

}  // namespace joinery::admin
