#include "replication/warnings.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

constexpr Milliseconds kFirstWarning = 10'000;
constexpr Milliseconds kReminder = 600'000;

}  // namespace

void Warnings::review() {
  const MemberState& own = core_.ledger.member_state();
  if (core_.self.is_halted() && !std::exchange(has_warned_of_halt_, true)) {
    core_.env.warn(fmt::format(
        "this node has stopped replicating: {}. Stop it and run `joinery rejoin`", own.halted_by));
  }
  const bool knows_cluster = !own.is_joining && !core_.self.is_halted();
  for (const Peer& peer : core_.ledger.peers()) {
    if (is_due(never_heard_, peer, knows_cluster && core_.reports.is_never_heard(peer))) {
      core_.env.warn(
          fmt::format("{0} is a member, but has never been heard from; start it, or if the name is "
                      "a mistake in --peer or [peer], correct that and run CRDT.RETIRE {0}",
                      peer.name));
    }
    if (is_due(holding_up_, peer, forgetting_.waits_for(peer))) {
      core_.env.warn(fmt::format(
          "{0} holds up the forgetting of {1} tombstones; bring it back, or run CRDT.RETIRE {0}",
          peer.name, core_.env.keyspace().statistics().tombstones));
    }
  }
}

bool Warnings::is_due(Schedule& schedule, const Peer& peer, bool holds) const {
  if (!holds) {
    schedule.erase(peer.name);
    return false;
  }
  const Milliseconds now = core_.env.now();
  Milliseconds& due = schedule.try_emplace(peer.name, now + kFirstWarning).first->second;
  if (now < due) return false;
  due = now + kReminder;
  return true;
}

}  // namespace joinery::replication
