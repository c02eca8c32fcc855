#pragma once

#include "replication/environment.hpp"
#include "replication/membership/reports.hpp"

namespace joinery::replication {

/// What an operator has ordered with `CRDT.PAUSE`, `CRDT.RESUME` and `CRDT.PUSH`. A tunnel
/// pushes too, when it waits for batches.
class PauseControl {
 public:
  /// An order to send these batches to one peer in spite of a pause.
  struct Push {
    VersionVector batches;
    Milliseconds until = 0;
  };

  PauseControl(const Environment& env, const Ledger& ledger, const Reports& reports)
      : env_(env), ledger_(ledger), reports_(reports), pauses_{env.settings().is_paused} {}

  /// With no name, it is for every peer.
  void pause(const std::optional<std::string>& peer, bool is_paused);
  [[nodiscard]] const Pauses& pauses() const { return pauses_; }
  [[nodiscard]] bool is_paused(const std::string& peer) const { return pauses_.applies_to(peer); }

  void push(const std::string& peer, const VersionVector& batches, Milliseconds patience);
  [[nodiscard]] const std::map<std::string, Push>& pushes() const { return pushes_; }

  /// Null unless a push to this peer is under way.
  [[nodiscard]] const VersionVector* pushed_to(const std::string& peer) const;

  /// Ends the pushes that have arrived, or run out of time.
  void review();

 private:
  const Environment& env_;
  const Ledger& ledger_;
  const Reports& reports_;
  Pauses pauses_;
  std::map<std::string, Push> pushes_;
};

}  // namespace joinery::replication
