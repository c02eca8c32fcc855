#pragma once

#include "replication/format/run_id.hpp"

#include <joinery/replica_id.hpp>

#include <boost/container/flat_map.hpp>

#include <algorithm>
#include <cstdint>

namespace joinery::replication {

/// The last of one writer's batches that somebody holds, with all before it.
struct Head {
  std::uint64_t number = 0;
  RunId run = 0;

  friend bool operator==(const Head&, const Head&) = default;
};

using VersionVector = boost::container::flat_map<ReplicaId, Head>;

inline Head head_in(const VersionVector& vector, const ReplicaId& writer) {
  const auto found = vector.find(writer);
  return found == vector.end() ? Head() : found->second;
}

inline std::uint64_t number_in(const VersionVector& vector, const ReplicaId& writer) {
  return head_in(vector, writer).number;
}

/// Whether every writer's last run was in a new cluster.
inline bool is_of_new_cluster(const VersionVector& vector) {
  return std::ranges::all_of(
      vector, [](const auto& entry) { return traits_of(entry.second.run).is_in_new_cluster; });
}

/// Looks up writers that come in order, in one pass over a vector.
class HeadsInOrder {
 public:
  explicit HeadsInOrder(const VersionVector& vector) : next_(vector.begin()), end_(vector.end()) {}

  Head of(const ReplicaId& writer) {
    for (; next_ != end_ && next_->first != writer; ++next_) {
      if (next_->first > writer) return {};
    }
    return next_ == end_ ? Head() : (next_++)->second;
  }

 private:
  VersionVector::const_iterator next_;
  VersionVector::const_iterator end_;
};

/// How many of the batches in `wanted` are not in `held`.
inline std::uint64_t lacking(const VersionVector& held, const VersionVector& wanted) {
  std::uint64_t count = 0;
  HeadsInOrder heads(held);
  for (const auto& [writer, head] : wanted)
    count += head.number - std::min(head.number, heads.of(writer).number);
  return count;
}

inline bool covers(const VersionVector& held, const VersionVector& wanted) {
  HeadsInOrder heads(held);
  return std::ranges::all_of(wanted, [&](const auto& entry) {
    return entry.second.number <= heads.of(entry.first).number;
  });
}

inline void raise(VersionVector& vector, const ReplicaId& writer, Head head) {
  if (head.number > number_in(vector, writer)) vector[writer] = head;
}

inline void join(VersionVector& vector, const VersionVector& other) {
  for (const auto& [writer, head] : other) raise(vector, writer, head);
}

/// Leaves the batches that both hold.
inline void meet(VersionVector& vector, const VersionVector& other) {
  HeadsInOrder heads(other);
  for (auto& [writer, head] : vector) {
    if (const Head theirs = heads.of(writer); theirs.number < head.number) head = theirs;
  }
}

}  // namespace joinery::replication
