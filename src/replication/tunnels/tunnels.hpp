#pragma once

#include "replication/tunnels/channel.hpp"

namespace joinery::replication {

/// Circuits to and from the other members, over whatever carries their batches.
class Tunnels {
 public:
  Tunnels(const Environment& env, const Ledger& ledger, const Reports& reports, Packets& packets)
      : env_(env), ledger_(ledger), reports_(reports), packets_(packets) {}

  [[nodiscard]] bool hears(const std::string& member) const { return heard_.contains(member); }
  /// It is heard, and takes what it is sent.
  [[nodiscard]] bool can_reach(const ReplicaId& member) const;

  /// Null unless it can be reached.
  std::shared_ptr<Circuit> open(const std::string& member);

  void take(const ReplicaId& from, RunId run, Segment segment);
  void deliver();

  /// Hands over the circuits that have been opened from elsewhere, and calls those that have news.
  /// Not in the middle of the replica's work.
  void tell(absl::FunctionRef<void(const std::string& caller, std::shared_ptr<Circuit>)> accept);
  [[nodiscard]] bool has_news() const { return !news_.changed.empty(); }

  /// Call it after writing to circuits, and before taking messages from the links or the hub.
  void flush();

  void review(const std::vector<const Peer*>& heard);
  void break_all();

 private:
  Channel& channel_to(const ReplicaId& member, RunId run);
  [[nodiscard]] bool is_current(const ReplicaId& member, RunId run) const;

  const Environment& env_;
  const Ledger& ledger_;
  const Reports& reports_;
  Packets& packets_;
  std::map<std::string, ReplicaId> heard_;
  CircuitNews news_;

  struct Kept {
    std::unique_ptr<Channel> channel;
    Milliseconds current_at = 0;
  };
  // The channel to a run that has ended is kept for a while, so that its repeats are known as such.
  std::map<std::pair<ReplicaId, RunId>, Kept> channels_;
};

}  // namespace joinery::replication
