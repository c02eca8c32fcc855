// How a replica describes the other members.

#include "replication/hub/hub.hpp"
#include "replication/replica.hpp"

namespace joinery::replication {

std::vector<PeerStatus> Replica::peer_statuses() const {
  std::vector<PeerStatus> statuses;
  for (const Peer& peer : ledger().peers()) statuses.push_back(status_of(peer));
  return statuses;
}

std::vector<Milliseconds> Replica::clock_skews() const {
  std::vector<Milliseconds> skews;
  for (const Peer& peer : ledger().peers()) {
    const PeerStatus status = connection_to(peer);
    if (status.is_heard() && status.silence) skews.push_back(status.clock_skew);
  }
  return skews;
}

PeerStatus Replica::connection_to(const Peer& peer) const {
  PeerStatus status{.peer = peer};
  hub_ ? hub_->describe(status) : links_.describe(status);
  return status;
}

PeerStatus Replica::status_of(const Peer& peer) const {
  PeerStatus status = connection_to(peer);
  status.is_paused = core_.pause_control.is_paused(peer.name);
  status.holds_up_forgetting = forgetting_.waits_for(peer);
  status.is_never_heard = !status.is_heard() && core_.reports.is_never_heard(peer);
  if (core_.retention.is_overrun(peer.name))
    status.problem = "it cannot catch up: writes are made faster than it receives them";
  if (core_.clock_guard.waiting().contains(peer.writer))
    status.problem = "its writes are stamped too far in the future, and wait; check both clocks";

  const auto heard = core_.reports.all().find(peer.writer);
  const VersionVector held =
      heard == core_.reports.all().end() ? VersionVector() : heard->second.report.ack->durable;
  status.lag_batches = lacking(held, ledger().applied());
  status.lead_batches = lacking(ledger().applied(), held);
  for (const auto& [writer, head] : ledger().applied()) {
    if (number_in(held, writer) >= head.number) continue;
    const auto* oldest = ledger().index().find(writer, number_in(held, writer) + 1);
    status.lag = std::max(status.lag, oldest == nullptr ? status.silence.value_or(0)
                                                        : core_.env.wall_time() - oldest->arrived);
  }
  return status;
}

}  // namespace joinery::replication
