#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <optional>

namespace joinery::server {

/// One limit on the bytes that all clients' requests, transactions and replies take.
///
/// Buffering ahead stops somewhat short of the limit, which leaves the rest for what cannot be
/// helped: the one large request or reply that a client is in the middle of. Those wait in a queue
/// once the limit is reached. One client at a time has the *overdraft* and may pass the limit, or a
/// request larger than it could never be served, and half-read requests could block each other.
class BufferBudget {
 public:
  /// A client may always hold this much, so small commands go on whatever the others do.
  static constexpr std::size_t kAllowance = 16'384;

  /// One client's part.
  class Share {
   public:
    /// `wake` is called when a `claim` that failed is worth making again.
    Share(BufferBudget& budget, std::function<void()> wake)
        : budget_(budget), wake_(std::move(wake)) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { give_up(); }

    [[nodiscard]] std::size_t bytes() const { return bytes_; }
    void set_bytes(std::size_t bytes) {
      budget_.used_ = budget_.used_ - bytes_ + bytes;
      bytes_ = bytes;
    }

    /// Whether there is room to read more requests ahead, or to keep more unread replies.
    [[nodiscard]] bool may_buffer_ahead() const;

    /// Whether it may keep what it has, and take this much more. If not, it joins the queue.
    bool claim(std::size_t more);
    [[nodiscard]] bool is_waiting() const { return place_.has_value(); }

    /// Some client waits for room.
    [[nodiscard]] bool is_wanted() const { return budget_.has_waiters(); }

    /// For bytes that are already taken and cannot wait. Returns false past twice the limit.
    bool claim_at_once();

    /// It has finished what it needed the overdraft for, if it had that.
    void end_overdraft() {
      if (budget_.overdrawn_ == this) budget_.overdrawn_ = nullptr;
    }

    /// It holds nothing, and waits for nothing.
    void give_up();

   private:
    friend class BufferBudget;

    void leave_queue();

    BufferBudget& budget_;
    std::function<void()> wake_;
    std::size_t bytes_ = 0;
    std::size_t wanted_ = 0;
    std::optional<std::list<Share*>::iterator> place_;
  };

  explicit BufferBudget(std::size_t limit) : limit_(limit) {}
  void set_limit(std::size_t limit) { limit_ = limit; }

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] bool has_waiters() const { return !queue_.empty(); }

  /// The head of the queue has neither room nor the overdraft to go on with.
  [[nodiscard]] bool is_exhausted() const {
    return has_waiters() && overdrawn_ != nullptr && !has_room(queue_.front()->wanted_);
  }

  /// Wakes the head of the queue if it can go on, and returns whether it did.
  bool wake_next();

 private:
  [[nodiscard]] std::size_t used_without_overdraft() const {
    return used_ - (overdrawn_ == nullptr ? 0 : overdrawn_->bytes_);
  }
  [[nodiscard]] bool has_room(std::size_t more) const {
    return used_without_overdraft() + more <= limit_;
  }

  std::size_t limit_;
  std::size_t used_ = 0;
  Share* overdrawn_ = nullptr;
  std::list<Share*> queue_;
};

}  // namespace joinery::server
