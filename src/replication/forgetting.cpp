#include "replication/forgetting.hpp"

namespace joinery::replication {

void Forgetting::begin_round() {
  const std::optional<std::uint64_t> mark = round_ ? std::nullopt : keyspace_.mark_tombstones();
  if (!mark) return;
  ledger_.seal();
  round_ = {*mark, ledger_.applied(), keyspace_.now()};
}

bool Forgetting::step(bool may_survey) {
  begin_round();
  if (!round_) return false;
  if (!round_->is_safe && (!may_survey || !has_become_safe(*round_)))
    return keyspace_.tidy_tombstones();
  if (!keyspace_.forget(round_->mark)) round_.reset();
  return true;
}

bool Forgetting::has_become_safe(Round& round) {
  if (!round.acknowledged || !still_counts(*round.acknowledged))
    round.acknowledged = acknowledgements();
  if (!round.acknowledged || !covers(ledger_.applied(), round.acknowledged->applied)) return false;
  ledger_.forget(round.batches);
  return round.is_safe = true;
}

bool Forgetting::waits_for(const Peer& peer) const {
  if (!round_ || round_->acknowledged) return false;
  const Ack* ack = reports_.agreeing_ack_of(peer.writer);
  return ack == nullptr || !covers(ack->durable, round_->batches);
}

std::optional<Forgetting::Acknowledged> Forgetting::acknowledgements() const {
  Acknowledged all{.roster = ledger_.roster_digest()};
  for (const Peer& peer : ledger_.peers()) {
    const Ack* ack = reports_.agreeing_ack_of(peer.writer);
    if (ack == nullptr || !round_ || !covers(ack->durable, round_->batches)) return std::nullopt;
    join(all.applied, ack->durable);
    all.runs.push_back(ack->run);
  }
  return all;
}

// Acknowledgements stop counting when the roster changes, or when a member restarts, since it may
// have started from older data.
bool Forgetting::still_counts(const Acknowledged& acknowledged) const {
  const auto is_still_in = [&](const Peer& peer, RunId run) {
    return reports_.ack_of(peer.writer, run) != nullptr;
  };
  return acknowledged.roster == ledger_.roster_digest() &&
         !ledger_.history().fork_in(acknowledged.applied) &&
         std::ranges::equal(ledger_.peers(), acknowledged.runs, is_still_in);
}

}  // namespace joinery::replication
