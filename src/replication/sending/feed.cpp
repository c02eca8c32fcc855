#include "replication/sending/feed.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

std::string data_message(std::string_view entry) { return message_bytes(Data{{entry}}); }

}  // namespace

Feed::Feed(Core& core, std::string peer, bool is_joining, VersionVector held)
    : core_(core), peer_(std::move(peer)), is_joining_(is_joining), held_(std::move(held)) {}

void Feed::acknowledge(const VersionVector& held) {
  join(held_, held);
  if (!held_.empty()) is_joining_ = false;
}

// The peer may have dropped what was on its way when it stopped wanting a writer. So a writer that
// is wanted again is sent from what the peer has acknowledged.
void Feed::set_unwanted(std::set<ReplicaId> writers) {
  if (unwanted_) {
    for (const ReplicaId& writer : *unwanted_) {
      if (!writers.contains(writer)) sent_.erase(writer);
    }
  }
  unwanted_ = std::move(writers);
}

// In any other state it has crossed a `Withdrawal`, which tells the peer to expect nothing.
void Feed::note_acceptance() {
  if (state_ == State::offered) state_ = State::accepted;
}

std::optional<std::string> Feed::next_message() {
  join(sent_, held_);
  if (state_ == State::delivered && covers(held_, delivered_)) state_ = State::batches;
  switch (state_) {
    case State::batches:
      return send_batch_or_offer();
    case State::offered:
    case State::accepted:
      return follow_up_offer();
    case State::streaming:
      return continue_snapshot();
    case State::delivered:
      break;
  }
  return std::nullopt;
}

std::optional<std::string> Feed::send_batch_or_offer() {
  const std::optional<BatchIndex::Next> next = next_batch();
  if (needs_snapshot(next)) {
    if (core_.ledger.is_loading()) return std::nullopt;
    state_ = State::offered;
    return message_bytes(Offer{core_.env.keyspace().clock().time()});
  }
  if (!next) return std::nullopt;
  invariant(next->location->position < core_.ledger.durable_extent(),
            "a batch is sent only once it is durable");
  const Journal::Bytes entry = core_.ledger.try_read(next->location->position);
  if (entry == nullptr) return std::nullopt;
  const HomeNote note = home_note_of(*entry);
  if (const VersionVector& first = core_.ledger.dependencies(note, peer_);
      !covers(sent_, first) && !covers(required_, first)) {
    join(required_, first);
    return send_batch_or_offer();
  }
  sent_[next->writer].number = next->number;
  return data_message(*entry);
}

std::optional<std::string> Feed::follow_up_offer() {
  if (!needs_snapshot(next_batch())) return withdraw();
  if (state_ == State::offered || core_.ledger.is_loading()) return std::nullopt;
  core_.env.inform(fmt::format("sending {} a snapshot", peer_));
  stream_.emplace(core_);
  state_ = State::streaming;
  return continue_snapshot();
}

std::optional<std::string> Feed::continue_snapshot() {
  if (is_held_back()) return withdraw();
  const std::optional<std::string> entry = stream_->next_entry();
  if (stream_->state() == SnapshotStream::State::overrun) core_.retention.note_overrun(peer_);
  if (stream_->has_failed()) return withdraw();
  if (stream_->is_done()) {
    delivered_ = stream_->hand_over_to(peer_);
    stream_.reset();
    state_ = State::delivered;
  }
  return entry ? std::optional(data_message(*entry)) : std::nullopt;
}

std::string Feed::withdraw() {
  stream_.reset();
  state_ = State::batches;
  return message_bytes(Withdrawal());
}

bool Feed::is_held_back() const {
  return core_.pause_control.is_paused(peer_) && core_.pause_control.pushed_to(peer_) == nullptr;
}

// The batches that the peer should get from this feed.
VersionVector Feed::goal() const {
  const VersionVector* pushed = core_.pause_control.pushed_to(peer_);
  const bool is_paused = core_.pause_control.is_paused(peer_);
  VersionVector goal = core_.ledger.durable().durable;
  for (auto& [writer, head] : goal) {
    if (!is_paused && wants(writer)) continue;
    const std::uint64_t last_pushed = pushed == nullptr ? 0 : number_in(*pushed, writer);
    head.number = std::min(head.number, std::max(last_pushed, number_in(required_, writer)));
  }
  return goal;
}

std::optional<BatchIndex::Next> Feed::next_batch() const {
  if (is_held_back() || is_joining_) return std::nullopt;
  return core_.ledger.index().next(sent_, goal());
}

// A newcomer waits until every member has it in its roster. One that did not could forget a
// deletion while the newcomer still makes writes that the deletion should beat.
bool Feed::needs_snapshot(const std::optional<BatchIndex::Next>& next) const {
  if (!is_joining_) return next && next->location == nullptr;
  return !is_held_back() && core_.ledger.has_begun() && core_.reports.is_roster_agreed();
}

bool Feed::is_spent() const {
  if (state_ == State::streaming || core_.ledger.is_loading()) return false;
  if (state_ == State::delivered) return true;
  if (const VersionVector* pushed = core_.pause_control.pushed_to(peer_))
    return covers(sent_, *pushed);
  return !is_joining_ && !next_batch();
}

}  // namespace joinery::replication
