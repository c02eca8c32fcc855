#pragma once

#include "replication/environment.hpp"
#include "replication/membership/reports.hpp"

namespace joinery::replication {

/// This node as a member of its cluster. Every change to its `MemberState` is decided here.
class LocalMember {
 public:
  LocalMember(Environment& env, Ledger& ledger, const Reports& reports)
      : env_(env), ledger_(ledger), reports_(reports) {}

  /// Makes an empty node a founder or a newcomer, and lists the peers that the settings name.
  /// Throws `std::invalid_argument` if the settings contradict what was loaded.
  void start();

  /// False for a newcomer that no member has welcomed yet.
  [[nodiscard]] bool has_generation() const { return state().generation != 0; }

  /// A newcomer takes the generation that the cluster's roster has for its name.
  void accept(const Welcome& welcome);

  /// Merges a roster into this node's, and halts if that dismisses this node. Throws `DecodeError`
  /// if the result would be too long to store.
  void merge(const Roster& roster);

  /// Stops replicating until an operator rejoins this node.
  void halt(std::string reason);
  [[nodiscard]] bool is_halted() const { return !state().halted_by.empty(); }

  /// Why nothing may be taken from a peer that holds these batches. If they include batches under
  /// this node's name that it has not written, this node halts.
  std::optional<Refusal> check_for_fork(const Peer& peer, const VersionVector& held);
  void check_for_own_fork(const VersionVector& held);

  // What `joinery rejoin` needs, to tell which writes only this node holds.

  /// Records how many of this node's batches a peer with this vector has.
  void record_shared(const VersionVector& held);

  /// The same, for the latest acknowledgement of every peer.
  void record_acknowledged();

  /// Records that this run has reached a peer, or the hub.
  void record_linked();

 private:
  [[nodiscard]] const MemberState& state() const { return ledger_.member_state(); }
  [[nodiscard]] std::uint64_t shared_with(const VersionVector& held) const;
  void raise_shared(std::uint64_t shared);

  Environment& env_;
  Ledger& ledger_;
  const Reports& reports_;
};

}  // namespace joinery::replication
