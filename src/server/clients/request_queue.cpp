#include "server/clients/request_queue.hpp"

#include <utility>

namespace joinery::server {
namespace {

constexpr std::size_t kPartSize = 1'048'576;

void move_bytes(Inbox& from, Inbox& to) {
  to.append(from.bytes());
  from.consume(from.size());
}

}  // namespace

bool RequestQueue::extend_front() {
  if (parts_.empty()) return false;
  if (parts_.front().size() == 0) {
    parts_.pop_front();
    return size() > 0;
  }
  if (const auto second = std::next(parts_.begin()); second != parts_.end()) {
    move_bytes(*second, parts_.front());
    parts_.erase(second);
    return true;
  }
  const std::size_t count = inbox_.size();
  move_bytes(inbox_, parts_.front());
  in_parts_ += count;
  return count > 0;
}

void RequestQueue::set_aside() {
  if (inbox_.size() < kPartSize) return;
  in_parts_ += inbox_.size();
  parts_.push_back(std::exchange(inbox_, {}));
}

void RequestQueue::clear() {
  parts_.clear();
  in_parts_ = 0;
  inbox_.consume(inbox_.size());
}

}  // namespace joinery::server
