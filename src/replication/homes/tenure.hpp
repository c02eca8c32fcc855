#pragma once

#include "keyspace/homes/ticket.hpp"
#include "replication/homes/standby.hpp"

namespace joinery::replication {

/// This node's time as the home of one prefix, in one term: whether it may serve, and when each
/// reply may leave.
class Tenure {
 public:
  Tenure(Core& core, Arbiter& arbiter, Probes& probes, const Prefix& prefix, const Term& term);
  Tenure(const Tenure&) = delete;
  Tenure& operator=(const Tenure&) = delete;
  /// The replies that still wait are lost.
  ~Tenure();

  [[nodiscard]] const Stamp& term() const { return term_; }
  [[nodiscard]] bool has_lease() const {
    return !is_leased_ || (core_.env.now() >= lease_start_ && core_.env.now() < lease_end_);
  }
  [[nodiscard]] bool is_serving() const { return has_lease() && !is_stopping(); }
  [[nodiscard]] bool is_standby_in_step() const { return standby_ && standby_->is_in_step(); }

  /// For a command that has just run. It is cleared once all that the command could have seen is
  /// durable, here and at a standby that is in step, and the lease is seen to hold after that.
  keyspace::Ticket ticket();

  /// The tickets so far wait for no later batch.
  void end_round();

  /// Returns whether any ticket has been cleared or lost.
  bool work();

  // Ending the tenure.

  /// It takes no more commands, while this node opens another term.
  void set_paused(bool is_paused) { is_paused_ = is_paused; }
  /// The same, for good. It keeps the first that it is given.
  void hand_over_to(const ReplicaId& successor, const std::string& standby);

  [[nodiscard]] bool is_stopping() const { return is_paused_ || handover_ || is_title_taken_; }
  [[nodiscard]] bool has_stopped() const { return is_stopping() && rounds_.empty() && !open_; }
  [[nodiscard]] const std::optional<Handover>& handover() const { return handover_; }

 private:
  // The commands of one turn.
  struct Round {
    std::shared_ptr<keyspace::Clearance> clearance;
    VersionVector batches;
    Milliseconds began_at;  // In listening time.
  };

  void read_title();
  [[nodiscard]] keyspace::Clearance clearance_of(const Round& round) const;

  Core& core_;
  Arbiter& arbiter_;
  Prefix prefix_;
  Stamp term_;
  std::string standby_name_;
  bool is_leased_;
  std::optional<Standby> standby_;

  Milliseconds lease_start_ = 0;
  Milliseconds lease_end_ = 0;
  bool has_seen_earlier_title_ = false;
  bool is_title_taken_ = false;
  bool is_paused_ = false;
  std::optional<Handover> handover_;

  std::shared_ptr<keyspace::Clearance> open_;
  std::deque<Round> rounds_;
};

}  // namespace joinery::replication
