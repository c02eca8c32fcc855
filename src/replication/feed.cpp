#include "replication/feed.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

std::string data_message(std::string_view entry) { return message_bytes(Data{{entry}}); }

}  // namespace

Feed::Feed(Site& site, const Hello& peer)
    : site_(site), peer_(peer.name), is_joining_(peer.standing.is_joining), held_(peer.applied) {}

void Feed::acknowledge(const VersionVector& vector) {
  join(held_, vector);
  if (!held_.empty()) is_joining_ = false;
}

// What was on its way when the peer stopped wanting a writer may have been dropped.
void Feed::set_unwanted(std::set<ReplicaId> writers) {
  if (unwanted_) {
    for (const ReplicaId& writer : *unwanted_) {
      if (!writers.contains(writer)) sent_.erase(writer);
    }
  }
  unwanted_ = std::move(writers);
}

std::optional<std::string> Feed::next_message() {
  const auto push = site_.pushes.find(peer_);
  const bool is_held_back = site_.pauses.hold(peer_) && push == site_.pushes.end();
  if (transfer_ && !is_held_back) return continue_snapshot(*transfer_);
  if (!covers(held_, last_snapshot_)) return std::nullopt;

  const std::optional<Next> next =
      is_held_back || is_joining_ ? std::nullopt : next_batch(sent_, goal());
  const bool needs_snapshot =
      !is_held_back && (is_joining_ ? may_admit_newcomer() : next && next->location == nullptr);
  if (needs_snapshot) return offer_snapshot();
  if (has_offered_ || is_fetched_) return withdraw();
  if (!next) return std::nullopt;
  sent_[next->writer].number = next->number;
  return data_message(*site_.journal.read(next->location->position));
}

// What the peer should get on this link.
VersionVector Feed::goal() const {
  const auto push = site_.pushes.find(peer_);
  const bool is_paused = site_.pauses.hold(peer_);
  VersionVector goal = site_.ledger.durable().durable;
  for (auto& [writer, head] : goal) {
    if (!is_paused && wants(writer)) continue;
    const bool is_pushed = push != site_.pushes.end();
    head.number = std::min(head.number, is_pushed ? number_in(push->second.batches, writer) : 0);
  }
  return goal;
}

std::optional<Feed::Next> Feed::next_batch(const VersionVector& sent,
                                           const VersionVector& goal) const {
  std::optional<Next> first;
  for (const auto& [writer, head] : goal) {
    const std::uint64_t last = std::max(number_in(sent, writer), number_in(held_, writer));
    if (last >= head.number) continue;
    const Next next{writer, last + 1, site_.ledger.index().find(writer, last + 1)};
    if (next.location == nullptr) return next;
    if (!first || next.location->position < first->location->position) first = next;
  }
  return first;
}

// A member that did not know of the newcomer could forget a deletion that the newcomer writes
// under.
bool Feed::may_admit_newcomer() const {
  return site_.ledger.has_begun() &&
         std::ranges::all_of(site_.ledger.peers(), [&](const Peer& peer) {
           return site_.reports.agreeing_ack_of(peer.writer) != nullptr;
         });
}

std::optional<std::string> Feed::offer_snapshot() {
  Ledger& ledger = site_.ledger;
  if (ledger.is_loading()) return std::nullopt;
  if (!std::exchange(has_offered_, true))
    return message_bytes(Offer{site_.keyspace.clock().time()});
  if (!is_fetched_) return std::nullopt;
  site_.inform(fmt::format("sending {} a snapshot", peer_));
  ledger.seal();
  return continue_snapshot(transfer_.emplace(Transfer{
      {site_.keyspace, site_.settings.chunk_bytes}, ledger.snapshots(), ledger.applied()}));
}

std::optional<std::string> Feed::continue_snapshot(Transfer& transfer) {
  Ledger& ledger = site_.ledger;
  if (ledger.snapshots() != transfer.snapshots_loaded) return withdraw();
  const auto chunk_message = [&](std::string_view deltas) {
    return data_message(entry_bytes(Chunk{!std::exchange(transfer.has_begun, true), {deltas}}));
  };
  if (!transfer.end) {
    if (const auto chunk = transfer.snapshot.next_chunk()) return chunk_message(*chunk);
    ledger.seal();
    transfer.end = {site_.keyspace.clock().time(), ledger.history()};
    transfer.extent = site_.journal.end();
  }
  if (!transfer.has_begun) return chunk_message(keyspace::DeltaWriter().take());

  if (const std::optional<Next> next = next_batch(transfer.sent, transfer.end->history.applied)) {
    if (next->location == nullptr) return withdraw();
    transfer.sent[next->writer].number = next->number;
    const auto entry = site_.journal.read(next->location->position);
    return chunk_message(std::get<Batch>(read_entry(*entry)).deltas.bytes);
  }
  // The chunks may hold writes that a crash would take back.
  if (ledger.durable_extent() < transfer.extent) return std::nullopt;
  std::string end = data_message(entry_bytes(*transfer.end));
  last_snapshot_ = transfer.end->history.applied;
  has_offered_ = is_fetched_ = false;
  transfer_.reset();
  return end;
}

std::string Feed::withdraw() {
  has_offered_ = is_fetched_ = false;
  transfer_.reset();
  return message_bytes(Withdrawal());
}

}  // namespace joinery::replication
