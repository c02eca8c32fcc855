#include "server/clients/reply_queue.hpp"

namespace joinery::server {
namespace {

constexpr std::size_t kReplyPartSize = 524'288;

}  // namespace

bool ReplyQueue::release(Position durable) {
  using keyspace::Clearance;
  auto first_held = held_.begin();
  for (; first_held != held_.end() && !has_lost_ticket_; ++first_held) {
    const Clearance clearance = first_held->ticket ? *first_held->ticket : Clearance::given;
    has_lost_ticket_ = clearance == Clearance::lost;
    if (clearance != Clearance::given || first_held->extent > durable) break;
    released_ += first_held->size;
  }
  held_.erase(held_.begin(), has_lost_ticket_ ? held_.end() : first_held);
  if (has_lost_ticket_) bytes_.resize(finished_ = released_);
  return !has_lost_ticket_;
}

void ReplyQueue::fail(Position durable, std::string_view error) {
  std::string replaced = bytes_.substr(0, released_);
  std::size_t at = released_;
  for (const Held& held : std::exchange(held_, {})) {
    if (held.extent <= durable) {
      replaced.append(bytes_, at, held.size);
    } else {
      for (std::size_t left = held.replies; left > 0; --left) replaced += error;
    }
    at += held.size;
  }
  bytes_ = std::move(replaced);
  released_ = finished_ = bytes_.size();
}

void ReplyQueue::take(std::string& out) {
  if (parts_.empty()) {
    take_released(out);
    return;
  }
  out = std::move(parts_.front());
  parts_.pop_front();
  in_parts_ -= out.size();
}

void ReplyQueue::set_aside() {
  if (released_ < kReplyPartSize) return;
  in_parts_ += released_;
  take_released(parts_.emplace_back());
}

void ReplyQueue::drop_unfinished() {
  bytes_.resize(finished_);
  bytes_.shrink_to_fit();
}

std::string ReplyQueue::take_unfinished() {
  std::string reply = bytes_.substr(finished_);
  bytes_.resize(finished_);
  return reply;
}

void ReplyQueue::take_released(std::string& out) {
  if (released_ == bytes_.size()) {
    bytes_.swap(out);
  } else {
    out.assign(bytes_, 0, released_);
    bytes_.erase(0, released_);
    if (released_ >= kReplyPartSize) bytes_.shrink_to_fit();
  }
  finished_ -= std::exchange(released_, 0);
}

}  // namespace joinery::server
