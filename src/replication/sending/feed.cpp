#include "replication/sending/feed.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

std::string data_message(std::string_view entry) { return message_bytes(Data{{entry}}); }

}  // namespace

Feed::Feed(Site& site, const Hello& peer)
    : site_(site), peer_(peer.name), is_joining_(peer.state.is_joining), held_(peer.applied) {}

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
  if (stream_ && !is_held_back) return continue_snapshot(*stream_);
  if (!covers(held_, last_snapshot_)) return std::nullopt;

  join(sent_, held_);
  const auto next =
      is_held_back || is_joining_ ? std::nullopt : site_.ledger.index().next(sent_, goal());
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

// A member that did not know of the newcomer could forget a deletion that the newcomer writes
// under.
bool Feed::may_admit_newcomer() const {
  return site_.ledger.has_begun() && site_.is_roster_agreed();
}

bool Feed::is_spent() const {
  if (stream_ || site_.ledger.is_loading()) return false;
  if (!last_snapshot_.empty()) return true;
  const auto push = site_.pushes.find(peer_);
  if (push != site_.pushes.end()) return covers(sent_, push->second.batches);
  return !is_joining_ && !site_.ledger.index().next(sent_, goal());
}

std::optional<std::string> Feed::offer_snapshot() {
  if (site_.ledger.is_loading()) return std::nullopt;
  if (!std::exchange(has_offered_, true))
    return message_bytes(Offer{site_.keyspace.clock().time()});
  if (!is_fetched_) return std::nullopt;
  site_.inform(fmt::format("sending {} a snapshot", peer_));
  return continue_snapshot(stream_.emplace(site_));
}

std::optional<std::string> Feed::continue_snapshot(SnapshotStream& stream) {
  const std::optional<std::string> entry = stream.next_entry();
  if (stream.has_failed()) return withdraw();
  if (stream.is_done()) {
    last_snapshot_ = stream.batches();
    has_offered_ = is_fetched_ = false;
    stream_.reset();
  }
  return entry ? std::optional(data_message(*entry)) : std::nullopt;
}

std::string Feed::withdraw() {
  has_offered_ = is_fetched_ = false;
  stream_.reset();
  return message_bytes(Withdrawal());
}

}  // namespace joinery::replication
