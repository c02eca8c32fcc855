#include "replication/hub/outbox.hpp"

#include "replication/hub/pieces.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kMaxPiece = 32'768;
constexpr std::size_t kMaxWindow = 64;
constexpr Milliseconds kSlowConfirmation = 2000;

}  // namespace

void Outbox::restart(std::size_t max_payload) {
  piece_bytes_ = std::clamp(max_payload, kMaxPieceHead + 1, kMaxPiece) - kMaxPieceHead;
  stored_.clear();
  live_.clear();
  unconfirmed_.clear();
  window_ = 1;
}

void Outbox::post(Lane lane, std::string to, Body body, std::function<void()> when_stored) {
  const MemberState& state = core_.ledger.member_state();
  Sender sender{core_.ledger.level(), core_.env.name(), state.generation,
                core_.ledger.run(),   state.origin,     core_.env.has_logical_clock()};
  (lane == Lane::live ? live_ : stored_)
      .push_back({lane, std::move(to), post_bytes({std::move(sender), std::move(body)}),
                  std::move(when_stored), ++posts_});
}

std::optional<Piece> Outbox::next_piece() {
  if (!live_.empty()) return cut(live_);
  if (stored_.empty() || unconfirmed_.size() >= window_) return std::nullopt;
  unconfirmed_.push_back({core_.env.now()});
  return cut(stored_);
}

Piece Outbox::cut(std::deque<Queued>& queue) {
  Queued& post = queue.front();
  const PieceHead head{core_.ledger.run(), post.number, post.pieces_cut * piece_bytes_,
                       post.bytes.size()};
  Piece piece{post.lane, post.to, post.pieces_cut++,
              wire::bytes_of(head).append(post.bytes, head.offset, piece_bytes_)};
  if (head.offset + piece_bytes_ < head.size) return piece;
  if (post.lane != Lane::live) unconfirmed_.back().when_stored = std::move(post.when_stored);
  queue.pop_front();
  return piece;
}

void Outbox::confirm() {
  invariant(!unconfirmed_.empty(), "the hub confirms only what was published");
  const auto& [sent_at, when_stored] = unconfirmed_.front();
  if (core_.env.now() - sent_at > kSlowConfirmation) {
    window_ = (window_ + 1) / 2;
  } else if (unconfirmed_.size() >= window_) {
    window_ = std::min(window_ + 1, kMaxWindow);
  }
  if (when_stored) when_stored();
  unconfirmed_.pop_front();
}

}  // namespace joinery::replication::hub
