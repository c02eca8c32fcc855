#pragma once

#include "replication/format/version_vector.hpp"
#include "replication/format/wire.hpp"

#include <map>
#include <optional>
#include <vector>

namespace joinery::replication {

/// The deltas of one or more whole turns of a writer's loop.
struct Batch {
  ReplicaId writer;
  Head head;
  std::optional<VersionVector> basis;  ///< In a run's first batch: what the writer held then.
  Rest deltas;
};

/// One writer's batches from one start to the next.
struct Run {
  RunId id = 0;
  std::uint64_t first = 0;
  VersionVector basis;
};

/// Earlier versions wrote a writer's runs however many there were. The bytes that they take are
/// their only limit.
template <>
inline constexpr std::uint64_t wire::kMaxElementsRead<Run> = UINT64_MAX;

/// How a batch, or a whole history, relates to this node's history.
enum class Fit : std::uint8_t {
  fits,
  repeat,
  early,   ///< Batches before it are missing.
  forked,  ///< Its writer has used the same numbers for other batches.
  stale,   ///< Its writer began from a state that lacked deletions which are forgotten here.
};

struct Misfit {
  Fit fit;
  ReplicaId writer;
};

/// Which batches a state is made of.
struct History {
  VersionVector applied;
  VersionVector forgotten;  ///< These batches' tombstones may be gone.

  /// Each writer's runs since `forgotten`, or the latest `wire::kMaxElements` of those.
  std::map<ReplicaId, std::vector<Run>> runs;

  [[nodiscard]] Fit fit_of(const Batch& batch) const;

  /// A writer whose head in this vector is not of the run that made that batch here.
  [[nodiscard]] std::optional<ReplicaId> fork_in(const VersionVector& vector) const;

  /// Why a state with the other history must not be merged into one with this.
  [[nodiscard]] std::optional<Misfit> misfit_of(const History& other) const;

  /// Where the writer's latest run begins, or 0.
  [[nodiscard]] std::uint64_t last_start(const ReplicaId& writer) const;

  void add(const Batch& batch);
  void add(const History& other);
  void forget(const VersionVector& batches);

  /// Call it on a history that has been read, before it is written again.
  void drop_excess_runs();
};

}  // namespace joinery::replication
