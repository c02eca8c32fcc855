#pragma once

#include "replication/core.hpp"
#include "replication/forgetting.hpp"

namespace joinery::replication {

/// Logs the lasting conditions that only an operator can end, each with what to do.
class Warnings {
 public:
  Warnings(Core& core, const Forgetting& forgetting) : core_(core), forgetting_(forgetting) {}

  void review();

 private:
  // When to warn next of each peer for which one condition holds.
  using Schedule = std::map<std::string, Milliseconds>;

  bool is_due(Schedule& schedule, const Peer& peer, bool holds) const;

  Core& core_;
  const Forgetting& forgetting_;
  Schedule holding_up_;
  Schedule never_heard_;
  bool has_warned_of_halt_ = false;
};

}  // namespace joinery::replication
