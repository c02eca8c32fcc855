#include "replication/membership/reports.hpp"

namespace joinery::replication {

void Reports::take(const Report& report, Milliseconds steady, Milliseconds wall) {
  if (std::ranges::count(ledger_.peers(), report.writer, &Peer::writer) == 0) return;
  const auto [found, is_new] = heard_.try_emplace(report.writer);
  Heard& heard = found->second;
  if (!is_new && !supersedes(report, heard.report)) return;
  heard.report = report;
  heard.at = steady;
  heard.skew = std::max<Milliseconds>(report.time, 0) - wall;
}

// Of two runs, the one that starts later is not always the later: a disk may have been rolled back.
// A newcomer has no batches to tell by, and nothing to forget by a wrong guess.
bool Reports::supersedes(const Report& report, const Report& old) const {
  if (report.ack->run == old.ack->run) return report.serial > old.serial;
  return report.ack->start >= old.ack->start || ledger_.member_state().is_joining ||
         report.ack->run == head_in(ledger_.applied(), report.writer).run;
}

// A run may have begun from an older copy of the data, which no longer holds what was acknowledged.
const Ack* Reports::ack_of(const ReplicaId& writer) const {
  const auto found = heard_.find(writer);
  if (found == heard_.end()) return nullptr;
  const Ack& ack = *found->second.report.ack;
  return ack.start >= ledger_.history().last_start(writer) ? &ack : nullptr;
}

const Ack* Reports::agreeing_ack_of(const ReplicaId& writer) const {
  const Ack* ack = ack_of(writer);
  const bool agrees = ack != nullptr && ack->roster == ledger_.roster_digest() &&
                      !ledger_.history().fork_in(ack->durable);
  return agrees ? ack : nullptr;
}

VersionVector Reports::held_by_all() const {
  VersionVector held = ledger_.applied();
  for (const Peer& peer : ledger_.peers()) {
    const Ack* ack = ack_of(peer.writer);
    if (ack == nullptr) return {};
    meet(held, ack->durable);
  }
  return held;
}

Milliseconds Reports::horizon() {
  Milliseconds horizon = INT64_MAX;
  std::map<ReplicaId, Heard> kept;
  for (const Peer& peer : ledger_.peers()) {
    const Ack* ack = ack_of(peer.writer);
    auto node = heard_.extract(peer.writer);
    if (ack != nullptr &&
        number_in(ack->durable, peer.writer) <= number_in(ledger_.applied(), peer.writer)) {
      node.mapped().until = node.mapped().report.time;
    }
    horizon = std::min(horizon, node ? node.mapped().until : 0);
    kept.insert(std::move(node));
  }
  heard_ = std::move(kept);
  return horizon;
}

}  // namespace joinery::replication
