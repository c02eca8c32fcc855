#pragma once

#include "replication/core.hpp"

namespace joinery::replication {

/// Tells when a node that has started has caught up with the peers that it can reach. Until then it
/// may still read what the others have deleted, so a load balancer should send it nobody.
///
/// Its goal is what those peers held when they were first heard. If reaching that has taken long,
/// they have moved on, so it sets a new goal. It gives up on a peer that sends nothing, as a paused
/// one does.
class CatchUp {
 public:
  explicit CatchUp(Core& core) : core_(core) {}

  /// `heard` are the peers that can be reached now. `hub_place` is how far the hub's backlog has
  /// been read, while some is left.
  void review(const std::vector<const Peer*>& heard, std::optional<std::uint64_t> hub_place);

  /// Once it is true, it stays so.
  [[nodiscard]] bool is_done() const { return is_done_; }

 private:
  struct Progress {
    std::optional<std::uint64_t> batches_lacking;
    std::optional<std::uint64_t> hub_place;
    std::uint64_t parts = 0;

    friend bool operator==(const Progress&, const Progress&) = default;
  };

  std::optional<std::uint64_t> batches_lacking(const std::vector<const Peer*>& heard);

  Core& core_;
  bool is_done_ = false;
  std::map<ReplicaId, VersionVector> goals_;  // By peer.
  Progress progress_;

  // In listening time.
  std::optional<Milliseconds> began_at_;
  Milliseconds goal_set_at_ = 0;
  Milliseconds progressed_at_ = 0;
};

}  // namespace joinery::replication
