// A client's share of the budget for buffers, and the limits on how long it may stall.

#include "server/clients/client.hpp"
#include "server/log.hpp"

namespace joinery::server {
namespace {

constexpr Milliseconds kTimeToAuthenticate = 30'000;
constexpr Milliseconds kTimeToRead = 10'000;
constexpr Milliseconds kTimeToHoard = 2000;

// One read brings less than this, so more is a large request, or was read ahead.
constexpr std::size_t kOrdinaryInput = std::size_t{2} << 20U;

// Closing with input unread would reset the connection, and the last replies could be lost. So it
// lingers: for a moment, or for longer if the client is in the middle of sending much.
constexpr Milliseconds kShortLinger = 100;
constexpr Milliseconds kLongLinger = 2000;
constexpr std::size_t kMuchDiscarded = 4096;

}  // namespace

// A reply's size is known only once it is made. With no room for it, a command that only reads is
// run again later. Any other has had its effect, so its reply can only be kept or lost.
bool Client::keep_large_reply(const commands::Command* command, std::size_t bytes) {
  const bool is_repeatable = command != nullptr && command->is_read_only();
  if (is_repeatable && !share_.claim(bytes)) {
    replies_.drop_unfinished();
    return false;
  }
  count_buffers();
  if (is_repeatable || share_.claim_at_once() || !session_.is_evictable) return true;
  log::warn("closing client {}: --max-client-memory has no room for its reply of {} bytes",
            session_.address, bytes);
  close();
  return false;
}

// A client that writes a whole pipeline before it reads has to be able to finish writing. So its
// requests are read ahead while they cannot run.
bool Client::has_room_for_input() {
  if (session_.is_ending || input_.size() + session_bytes() < BufferBudget::kAllowance) return true;
  if (share_.is_waiting()) return false;
  if (is_waiting() || is_clogged()) return session_.is_authenticated && share_.may_buffer_ahead();
  return share_.claim(0);
}

std::size_t Client::session_bytes() const {
  return (session_.transaction ? session_.transaction->bytes : 0) +
         (session_.watches.empty() ? 0 : session_.watch_bytes) + session_.subscriptions.bytes() +
         (forwarder_ ? forwarder_->bytes() : 0);
}

void Client::count_buffers() {
  if (!is_closed_) share_.set_bytes(input_.size() + session_bytes() + replies_.size() + sending_);
}

// For when a request has been run, or a reply has left.
void Client::end_overdraft() {
  const bool is_through = backlog() <= BufferBudget::kAllowance &&
                          input_.size() <= kOrdinaryInput && !session_.transaction;
  if (is_through || share_.may_buffer_ahead()) share_.end_overdraft();
}

bool Client::is_hoarding() const {
  const bool waits_for_server = is_running_ || has_yielded_ || is_held_back() ||
                                share_.is_waiting() || holds_replies() || is_owed_replies();
  return session_.is_evictable &&
         share_.bytes() > BufferBudget::kAllowance + session_.subscriptions.bytes() &&
         (!waits_for_server || connection_->unsent() > 0) &&
         node_.steady_time() - progressed_at_ > kTimeToHoard;
}

void Client::review() {
  if (is_closed_) return;
  if (forwarder_ && !node_.is_busy()) is_owed_replies() ? work() : forwarder_->review();
  const Milliseconds now = node_.steady_time();
  if (is_open_ && !is_running_ && !is_receiving_) {  // Others may have left room to read ahead.
    ask_for_input();
    if (is_receiving_) progressed_at_ = now;
  }
  if ((is_clogged() || session_.is_ending) && connection_->unsent() > 0 &&
      now - progressed_at_ > kTimeToRead) {
    log::warn("closing client {}: it has not read its {} bytes of replies for {} seconds",
              session_.address, backlog(), kTimeToRead / 1000);
    close();
  }
  const auto patience = static_cast<Milliseconds>(node_.options().idle_timeout) * 1000;
  const bool is_idle = !session_.is_guest && session_.subscriptions.empty() &&
                       !session_.is_monitor && !is_waiting() && !is_running_ && !has_yielded_ &&
                       !is_owed_replies() && !holds_replies();
  if (patience > 0 && is_idle && now - progressed_at_ > patience) close();
  const bool is_stranger = !is_open_ || !(has_authenticated_ || session_.is_authenticated);
  if ((is_stranger && now - accepted_at_ > kTimeToAuthenticate) ||
      now - finished_at_.value_or(now) > kLongLinger)
    close();
}

std::optional<Milliseconds> Client::closing_time() const {
  if (!finished_at_ || discarded_ >= kMuchDiscarded) return std::nullopt;
  return *finished_at_ + kShortLinger;
}

}  // namespace joinery::server
