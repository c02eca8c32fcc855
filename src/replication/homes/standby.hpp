#pragma once

#include "replication/homes/arbiter.hpp"
#include "replication/homes/probes.hpp"

namespace joinery::replication {

/// A home's side of its standby: whether replies wait for it, and whether the arbiter says so.
///
/// The arbiter may say that the standby is in step only while every reply waits for it. So the
/// waiting begins before that is asked for, and ends after the opposite is confirmed.
class Standby {
 public:
  Standby(Core& core, Arbiter& arbiter, Probes& probes, Prefix prefix, const Term& term);

  /// Whether a reply that could have seen these batches need wait no longer.
  [[nodiscard]] bool has_cleared(const VersionVector& batches) const {
    return !awaited_ || is_held_by(*awaited_, batches);
  }
  /// Asks the standby to say when it holds these batches, unless they are cleared already.
  void ask_about(const VersionVector& batches);

  [[nodiscard]] bool is_in_step() const { return awaited_ && marked_ == awaited_; }

  /// The title must be this term's, or an earlier one's.
  void work(bool has_lease);

 private:
  // A probe that is watched, to tell how far behind the standby is.
  struct Check {
    VersionVector batches;
    Milliseconds since = 0;     // In listening time.
    std::uint64_t answers = 0;  // Before it. An idle standby that is cut off must go out too.
  };

  [[nodiscard]] bool is_held_by(const ReplicaId& member, const VersionVector& batches) const;
  [[nodiscard]] const Peer* peer() const;
  void check(const Peer& standby, bool has_lease);
  bool mark(const ReplicaId& in_step);

  Core& core_;
  Arbiter& arbiter_;
  Probes& probes_;
  Prefix prefix_;
  Stamp term_;
  std::string name_;
  bool is_leased_;

  std::optional<ReplicaId> awaited_;
  VersionVector unawaited_;  // What replies may have seen before that.
  std::optional<Check> check_;
  std::optional<Milliseconds> lag_;  // Of the last check, or of this one if that is longer.
  Milliseconds next_probe_ = 0;

  std::optional<ReplicaId> marked_;  // Nothing unless the title is certain to say so.
  Arbiter::Request swap_;
};

}  // namespace joinery::replication
