// How a replica describes the other members.

#include "replication/hub/hub.hpp"
#include "replication/replica.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kRecentlyHeard = 5000;

}  // namespace

std::vector<PeerStatus> Replica::peer_statuses() const {
  std::vector<PeerStatus> statuses;
  for (const Peer& peer : ledger().peers()) statuses.push_back(status_of(peer));
  return statuses;
}

PeerStatus Replica::status_of(const Peer& peer) const {
  PeerStatus status{.peer = peer,
                    .link = "down",
                    .is_paused = site_.pauses.hold(peer.name),
                    .holds_up_forgetting = forgetting_.waits_for(peer)};
  hub_ ? describe_hub(status) : describe_link(status);
  if (site_.too_early.contains(peer.writer))
    status.problem = "its writes are stamped too far in the future, and wait; check both clocks";

  const auto heard = site_.reports.all().find(peer.writer);
  const VersionVector held =
      heard == site_.reports.all().end() ? VersionVector() : heard->second.report.ack->durable;
  status.lag_batches = lacking(held, ledger().applied());
  status.lead_batches = lacking(ledger().applied(), held);
  for (const auto& [writer, head] : ledger().applied()) {
    if (number_in(held, writer) >= head.number) continue;
    const auto* oldest = ledger().index().find(writer, number_in(held, writer) + 1);
    status.lag = std::max(status.lag, oldest == nullptr ? status.silence.value_or(0)
                                                        : site_.keyspace.now() - oldest->arrived);
  }
  return status;
}

void Replica::describe_link(PeerStatus& status) const {
  const auto& [name, writer] = status.peer;
  if (const auto heard = site_.reports.all().find(writer); heard != site_.reports.all().end()) {
    status.silence = site_.now - heard->second.at;
    status.clock_skew = heard->second.skew;
    const Milliseconds unlinked_since =
        last_linked_.contains(name) ? last_linked_.at(name) + kRelayAfter : 0;
    if (status.silence < kRecentlyHeard && !site_.heard.contains(writer) &&
        heard->second.at > unlinked_since)
      status.link = "relayed";
  }
  if (const Link* link = link_to(name)) {
    status.link = "up";
    status.is_in_snapshot = link->is_sending_snapshot() || link == site_.snapshot_source;
  } else if (const auto problem = problems_.find(name); problem != problems_.end()) {
    status.problem = problem->second;
  }
}

void Replica::describe_hub(PeerStatus& status) const {
  const std::string& name = status.peer.name;
  const hub::Directory::Contact& entry = hub_->directory().contact_of(name);
  if (entry.heard_at) status.silence = site_.now - *entry.heard_at;
  status.clock_skew = entry.clock_skew;
  status.is_in_snapshot = hub_->is_in_snapshot_with(name);
  for (const std::string* cause : {&entry.last_refusal, &entry.problem, &hub_->problem()}) {
    if (!cause->empty()) status.problem = *cause;
  }
  if (hub_->directory().is_there(name) && status.problem.empty()) status.link = "up";
}

}  // namespace joinery::replication
