#include "server/clients/buffer_budget.hpp"

namespace joinery::server {

bool BufferBudget::Share::may_buffer_ahead() const {
  const std::size_t used =
      budget_.overdrawn_ == this ? budget_.used_ : budget_.used_without_overdraft();
  return used < budget_.limit_ - (budget_.limit_ / 8);
}

bool BufferBudget::Share::claim(std::size_t more) {
  if (budget_.overdrawn_ == this || budget_.has_room(more)) {
    leave_queue();
    return true;
  }
  if (budget_.overdrawn_ == nullptr && !budget_.has_waiters()) {
    budget_.overdrawn_ = this;
    return true;
  }
  wanted_ = more;
  if (!place_) place_ = budget_.queue_.insert(budget_.queue_.end(), this);
  return false;
}

bool BufferBudget::Share::claim_at_once() {
  if (budget_.overdrawn_ == nullptr && !budget_.has_room(0)) budget_.overdrawn_ = this;
  return budget_.overdrawn_ == this || budget_.used_without_overdraft() / 2 <= budget_.limit_;
}

void BufferBudget::Share::give_up() {
  set_bytes(0);
  end_overdraft();
  leave_queue();
}

void BufferBudget::Share::leave_queue() {
  if (place_) budget_.queue_.erase(*place_);
  place_.reset();
}

bool BufferBudget::wake_next() {
  if (!has_waiters() || is_exhausted()) return false;
  Share& head = *queue_.front();
  if (!has_room(head.wanted_)) overdrawn_ = &head;
  head.leave_queue();
  head.wake_();
  return true;
}

}  // namespace joinery::server
