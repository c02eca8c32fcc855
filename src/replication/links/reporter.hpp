#pragma once

#include "replication/sending/feed.hpp"

namespace joinery::replication {

/// Keeps one peer up to date on everything but the data: the roster, what this node holds and
/// wants, and the reports of the members that the peer cannot hear.
class Reporter {
 public:
  Reporter(Core& core, const Feed& feed, const std::set<ReplicaId>& linked_writers, ReplicaId peer)
      : core_(core), feed_(feed), linked_writers_(linked_writers), peer_(std::move(peer)) {}

  /// The peer is waiting to hear that this entry is durable.
  void owe(Position position) {
    if (!owed_) owed_ = position;
    last_owed_ = position;
  }

  /// This node has dropped a batch of this writer's from the peer, which has to send it again.
  void note_dropped(const ReplicaId& writer) { dropped_.insert(writer); }

  std::optional<std::string> next_message();

  /// Whether the peer has been told that this node holds these.
  [[nodiscard]] bool has_reported(const VersionVector& batches) const;

 private:
  void queue_roster();
  void queue_unwanted();
  void queue_own_report();
  void queue_relayed_reports();
  void queue(Report report);

  Core& core_;
  const Feed& feed_;
  const std::set<ReplicaId>& linked_writers_;
  ReplicaId peer_;
  std::deque<std::string> queued_;

  std::optional<Position> owed_;
  Position last_owed_ = 0;
  std::set<ReplicaId> dropped_;
  std::optional<std::uint64_t> roster_;
  std::optional<std::set<ReplicaId>> unwanted_;
  std::map<ReplicaId, Report> sent_;
  std::optional<Milliseconds> looked_at_;
  Milliseconds reported_at_ = 0;
};

}  // namespace joinery::replication
