#include "replication/tunnels/channel.hpp"

namespace joinery::replication {
namespace {

constexpr std::size_t kSegmentBytes = 65'536;
constexpr std::size_t kChannelWindow = std::size_t{4} << 20U;

constexpr Milliseconds kReceiptDelay = 20;  // A reply may carry it meanwhile.
constexpr Milliseconds kResendAfter = 500;
constexpr Milliseconds kKeepAliveAfter = 1000;
constexpr Milliseconds kStalledAfter = 2000;
constexpr Milliseconds kBrokenAfter = 5000;

}  // namespace

std::shared_ptr<Circuit> Channel::add(Key key) {
  const auto circuit = circuits_[key] = std::make_shared<Circuit>();
  circuit->note_change_ = [this, key] { changed_.insert(key); };
  circuit->is_announced_ = !key.first;
  return circuit;
}

void Channel::take(Segment segment) {
  take_receipt(segment.delivered);
  if (segment.number == 0) return;
  if (segment.number != delivered_ + waiting_.size() + 1) {
    receipt_at_ = receipt_at_.value_or(0);
    return;
  }
  if (waiting_.empty()) waiting_since_ = env_.listening_time();
  waiting_.push_back(std::move(segment));
}

void Channel::take_receipt(std::uint64_t delivered) {
  for (; !undelivered_.empty() && undelivered_.front().number <= delivered;
       undelivered_.pop_front()) {
    undelivered_bytes_ -= size_of(undelivered_.front());
    progressed_at_ = env_.listening_time();
    resend_at_ = progressed_at_ + kResendAfter;
    is_broken_ = false;
  }
}

void Channel::deliver() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const VersionVector& needs = waiting_.front().needs;
    if (!needs.empty() && ledger_.is_loading()) return;
    if (!covers(ledger_.applied(), needs)) {
      wanting_.wait(packets_, env_.now(), peer_, needs);
      return;
    }
    for (Frame& frame : waiting_.front().frames) deliver(std::move(frame));
    ++delivered_;
    waiting_since_ = env_.listening_time();
    receipt_at_ = receipt_at_.value_or(waiting_since_ + kReceiptDelay);
    wanting_.end();
  }
}

void Channel::deliver(Frame frame) {
  const Key key{!frame.is_from_caller, frame.circuit};
  const auto found = circuits_.find(key);
  if (found == circuits_.end()) {
    if (frame.kind == Frame::Kind::open && frame.is_from_caller)
      news_.accepted.emplace_back(name_of_writer(peer_), add(key));
    return;
  }
  Circuit& circuit = *found->second;
  if (circuit.is_closed_) return;
  news_.changed.push_back(found->second);
  switch (frame.kind) {
    case Frame::Kind::data:
      circuit.in_ += frame.bytes;
      break;
    case Frame::Kind::credit:
      circuit.credit_ += frame.credit;
      changed_.insert(key);
      break;
    case Frame::Kind::interruption:
      circuit.interruption_in_ = std::move(frame.bytes);
      break;
    case Frame::Kind::close:
      circuit.is_closed_ = true;
      changed_.erase(key);
      circuits_.erase(found);
      break;
    default:
      break;
  }
}

void Channel::flush() {
  while (!changed_.empty() && undelivered_bytes_ < kChannelWindow) {
    Segment segment;
    while (!changed_.empty() && size_of(segment) < kSegmentBytes &&
           segment.frames.size() < kSegmentBytes / 256) {
      const Key key = *changed_.begin();
      if (!drain(key, *circuits_.at(key), segment)) continue;
      changed_.erase(key);
      if (circuits_.at(key)->is_closed_) circuits_.erase(key);
    }
    if (!segment.frames.empty()) queue(std::move(segment));
  }
  if (receipt_at_ && env_.listening_time() >= *receipt_at_) transmit({});
}

// Returns whether the circuit has no more to send for now.
bool Channel::drain(Key key, Circuit& circuit, Segment& segment) {
  const auto add_frame = [&](Frame::Kind kind) -> Frame& {
    return segment.frames.emplace_back(Frame{kind, key.first, key.second});
  };
  if (circuit.is_closed_) {
    if (circuit.is_announced_) add_frame(Frame::Kind::close);
    return true;
  }
  if (!std::exchange(circuit.is_announced_, true)) add_frame(Frame::Kind::open);
  if (circuit.taken_ >= Circuit::kWindow / 4)
    add_frame(Frame::Kind::credit).credit = std::exchange(circuit.taken_, 0);

  if (const std::size_t size = std::min({circuit.unsent(), circuit.credit_, kSegmentBytes});
      size > 0) {
    add_frame(Frame::Kind::data).bytes = circuit.out_.substr(circuit.sent_, size);
    circuit.credit_ -= size;
    if (circuit.sent_ += size; circuit.sent_ >= circuit.unsent())
      circuit.out_ = circuit.out_.substr(std::exchange(circuit.sent_, 0));
    join(segment.needs, key.first ? ledger_.visible() : ledger_.durable().durable);
    news_.changed.push_back(circuits_.at(key));
  }
  if (auto text = std::exchange(circuit.interruption_out_, {}))
    add_frame(Frame::Kind::interruption).bytes = std::move(*text);
  return circuit.unsent() == 0 || circuit.credit_ == 0;
}

void Channel::queue(Segment segment) {
  if (undelivered_.empty()) {
    progressed_at_ = env_.listening_time();
    resend_at_ = progressed_at_ + kResendAfter;
  }
  segment.number = ++last_sent_;
  undelivered_bytes_ += size_of(segment);
  transmit(undelivered_.emplace_back(std::move(segment)));
}

void Channel::transmit(Segment segment) {
  segment.delivered = delivered_;
  receipt_at_.reset();
  packets_.send(peer_, run_, std::move(segment));
}

bool Channel::is_stalled() const {
  return !undelivered_.empty() && env_.listening_time() - progressed_at_ > kStalledAfter;
}

void Channel::review() {
  const Milliseconds now = env_.listening_time();
  // By now their sender has given up on them, and they must not run long after that.
  if (now - waiting_since_ > kBrokenAfter) waiting_.clear();
  if (undelivered_.empty()) {
    if (!circuits_.empty() && now - progressed_at_ > kKeepAliveAfter) queue({});
    return;
  }
  if (now - progressed_at_ > kBrokenAfter && !is_broken_) break_circuits();
  if (now < resend_at_) return;
  resend_at_ = now + std::clamp(now - progressed_at_, kResendAfter, kKeepAliveAfter);
  for (const Segment& segment : undelivered_) transmit(segment);
}

// The other end may get either version of a segment. So each closes the circuits that it was for,
// or a later one could bring them bytes after a gap.
void Channel::break_circuits() {
  is_broken_ = true;
  undelivered_bytes_ = 0;
  for (Segment& segment : undelivered_) {
    segment.needs.clear();
    for (Frame& frame : segment.frames)
      frame = {Frame::Kind::close, frame.is_from_caller, frame.circuit};
    undelivered_bytes_ += size_of(segment);
  }
  for (const auto& [key, circuit] : circuits_) {
    circuit->is_closed_ = true;
    changed_.insert(key);
    news_.changed.push_back(circuit);
  }
}

}  // namespace joinery::replication
