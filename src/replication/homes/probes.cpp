#include "replication/homes/probes.hpp"

namespace joinery::replication {
namespace {

constexpr std::size_t kMostAwaitedProbes = 1024;

}  // namespace

const Holding* Probes::holding_of(const ReplicaId& member) const {
  const auto found = answers_.find(member);
  return found == answers_.end() ? nullptr : &found->second.holding;
}

std::uint64_t Probes::answers_from(const ReplicaId& member) const {
  const auto found = answers_.find(member);
  return found == answers_.end() ? 0 : found->second.count;
}

Milliseconds Probes::silence_of(const Prefix& prefix, const Stamp& term) {
  auto& [its_term, at] = heard_at_[prefix];
  // A link brings nothing while one of its entries waits.
  if (std::exchange(its_term, term) != term || core_.env.keyspace().is_merging() ||
      core_.ledger.is_loading())
    at = core_.env.listening_time();
  return core_.env.listening_time() - at;
}

void Probes::take(const Packet& packet, const Probe& probe) {
  for (const auto& [prefix, term] : probe.leased) {
    if (core_.ledger.homes().is_current(prefix, term)) end_silence_of(prefix, term);
  }
  Asker& asker = askers_[packet.from];
  // An earlier run may have asked about a batch that it then lost.
  if (asker.run != packet.run) asker = {packet.run};
  if (asker.awaited.size() == kMostAwaitedProbes) asker.awaited.pop_back();
  asker.awaited.push_back(probe.batches);
}

void Probes::take(const Packet& packet, const Holding& holding) {
  Answered& last = answers_[packet.from];
  if (last.run != packet.run || last.serial < packet.serial)
    last = {packet.run, packet.serial, holding, last.count + 1};
}

void Probes::answer() {
  if (core_.ledger.is_loading()) return;
  for (auto& [member, asker] : askers_) {
    if (asker.awaited.empty()) continue;
    const auto is_held = [&](const VersionVector& batches) {
      return covers(core_.ledger.durable().durable, batches);
    };
    if (is_held(asker.awaited.front())) {
      while (!asker.awaited.empty() && is_held(asker.awaited.front())) asker.awaited.pop_front();
      core_.packets.send(member, asker.run, own_holding());
      asker.wanting.end();
    } else if (!covers(core_.ledger.applied(), asker.awaited.front()) &&
               core_.tunnels.can_reach(member)) {
      asker.wanting.wait(core_.packets, core_.env.now(), member, asker.awaited.back());
    }
  }
}

Holding Probes::own_holding() const {
  const HomeTable& table = core_.ledger.homes();
  Holding holding{core_.ledger.durable().durable};
  for (const auto& [prefix, term] : table.terms()) {
    if (term.standby == core_.env.name() && !table.lacks(prefix))
      holding.standing_by[prefix] = term.id;
  }
  return holding;
}

}  // namespace joinery::replication
