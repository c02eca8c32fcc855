#include "replication/sending/retention.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

constexpr Milliseconds kAlwaysKept = 10'000;
constexpr Milliseconds kOverrunReminder = 60'000;

}  // namespace

Retention::Pin::Pin(Retention& retention, VersionVector copied)
    : retention_(retention),
      claim_(retention.pins_.insert(retention.pins_.end(), {std::move(copied)})) {}

void Retention::trim(const std::vector<const Peer*>& served,
                     std::optional<std::uint64_t> published) {
  release_those_caught_up(served);
  BatchIndex& index = ledger_.index();
  if (!index.oldest()) return;
  BatchIndex::Limits limits{.unneeded = reports_.held_by_all(),
                            .bytes = env_.settings().max_journal};
  for (const BatchIndex::Claim& pin : pins_) meet(limits.unneeded, pin.held);
  if (index.bytes() <= limits.bytes) {
    index.trim(limits);
    return;
  }

  limits.claimed_since = env_.wall_time() - kAlwaysKept;
  std::vector<const Peer*> claimants;
  std::vector<BatchIndex::Claim> for_after_snapshots;
  const std::size_t data_bytes = env_.keyspace().statistics().stored_bytes();
  for (const Peer* peer : served) {
    BatchIndex::Claim claim = claim_of(*peer);
    if (index.backlog_of(claim.held, ledger_.applied())) {
      limits.claims.push_back(std::move(claim));
      claimants.push_back(peer);
    } else {
      claim.extra_bytes = std::max(claim.extra_bytes, 2 * data_bytes);
      catching_up_[peer->name].extra_bytes = claim.extra_bytes;
      for_after_snapshots.push_back(std::move(claim));
    }
  }
  std::ranges::move(for_after_snapshots, std::back_inserter(limits.claims));
  limits.claims.insert(limits.claims.end(), pins_.begin(), pins_.end());
  if (published)
    limits.claims.emplace_back(ledger_.applied()).held[ledger_.writer()] = {*published};
  for (BatchIndex::Claim& claim : limits.claims) claim.extra_bytes += data_bytes;

  index.trim(limits);
  for (std::size_t at = 0; at < claimants.size(); ++at) {
    // The other writers' batches mostly reach it from them, which this node cannot judge.
    const std::string& name = claimants[at]->name;
    const VersionVector own{{ledger_.writer(), head_in(ledger_.applied(), ledger_.writer())}};
    const VersionVector& owed = catching_up_.contains(name) ? ledger_.applied() : own;
    if (!index.backlog_of(limits.claims[at].held, owed)) note_overrun(name);
  }
}

BatchIndex::Claim Retention::claim_of(const Peer& peer) const {
  const auto snapshot = catching_up_.find(peer.name);
  BatchIndex::Claim claim = snapshot == catching_up_.end() ? BatchIndex::Claim() : snapshot->second;
  if (const Ack* ack = reports_.ack_of(peer.writer)) join(claim.held, ack->durable);
  return claim;
}

bool Retention::is_loading_snapshot(const Peer& peer) const {
  const auto snapshot = catching_up_.find(peer.name);
  if (snapshot == catching_up_.end()) return false;
  const Ack* ack = reports_.ack_of(peer.writer);
  return !covers(ack == nullptr ? VersionVector() : ack->durable, snapshot->second.held);
}

bool Retention::has_caught_up(const Peer& peer) const {
  const Ack* ack = reports_.ack_of(peer.writer);
  if (ack == nullptr || !covers(ack->durable, claim_of(peer).held)) return false;
  const auto backlog = ledger_.index().backlog_of(ack->durable, ledger_.applied());
  return backlog && *backlog <= env_.settings().max_journal;
}

void Retention::release_those_caught_up(const std::vector<const Peer*>& served) {
  const auto is_over = [&](const auto& named) {
    const auto peer = std::ranges::find(served, named.first, &Peer::name);
    return peer == served.end() || has_caught_up(**peer);
  };
  std::erase_if(overrun_, is_over);
  std::erase_if(catching_up_, is_over);
}

void Retention::note_overrun(const std::string& peer) {
  catching_up_.erase(peer);
  const auto [warned, is_new] = overrun_.try_emplace(peer, env_.now());
  if (!is_new && env_.now() - warned->second < kOverrunReminder) return;
  warned->second = env_.now();
  env_.warn(
      fmt::format("{} cannot catch up: writes are made faster than it receives them, so it needs "
                  "a new snapshot; write less, speed up its link, or raise --max-journal to "
                  "outlast the burst",
                  peer));
}

}  // namespace joinery::replication
