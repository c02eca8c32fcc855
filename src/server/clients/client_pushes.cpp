// What comes to a client while it is not running: the end of a blocking command, and messages.

#include "commands/routing.hpp"
#include "commands/slot_routing.hpp"
#include "server/clients/client.hpp"
#include "server/log.hpp"

#include <poll.h>

namespace joinery::server {
namespace {

// The loop may not have looked at the socket since.
bool has_hung_up(int descriptor) {
  pollfd socket{.fd = descriptor, .events = POLLRDHUP};
  return poll(&socket, 1, 0) > 0;
}

}  // namespace

bool Client::serve_blocked(std::size_t index) {
  const bool may_be_gone = session_.is_guest
                               ? !node_.replica().tunnels().hears(connection_->remote().host)
                               : has_hung_up(connection_->descriptor());
  if (session_.is_ending || has_input_ended_ || may_be_gone) {
    close();
    return true;
  }
  if (end_if_displaced()) return true;
  commands::Call call{node_.keyspace(), host_, session_, reply_, {}};
  const std::size_t mark = reply_.mark();
  const bool was_running = std::exchange(is_running_, true);
  bool is_served = true;
  try {
    is_served = (host_.shards() == nullptr || commands::may_serve_blocked(host_, session_)) &&
                session_.block->serve(call, index);
  } catch (const commands::Error& error) {
    reply_.drop_since(mark);
    reply_.error(error.what());
  }
  is_running_ = was_running;
  if (!is_served) return false;
  session_.last_batch = node_.last_batch();
  finish_reply(node_.syncs_always());
  end_block();
  return true;
}

void Client::unblock(std::optional<std::string_view> error) {
  if (end_if_displaced()) return;
  error ? reply_.error(*error) : reply_.null_array();
  finish_reply(/*waits_for_disk=*/false);
  end_block();
}

bool Client::unblock_elsewhere(std::optional<std::string_view> error) {
  if (!forwarder_ || !forwarder_->may_be_blocked()) return false;
  forwarder_->unblock(error);
  owner_.attend(/*is_urgent=*/true);
  return true;
}

bool Client::end_if_displaced() {
  if (may_answer_blocked(session_, node_.keyspace().routes())) return false;
  session_.is_ending = true;
  end_block();
  return true;
}

void Client::end_block() {
  session_.block.reset();
  has_yielded_ = true;
  count_buffers();
  owner_.attend(/*is_urgent=*/true);
}

// One that is behind when buffers are short is closed too, or it would hold the others up.
void Client::deliver(std::string_view message) {
  if (session_.is_ending) return;
  const std::size_t unread = backlog() + own_messages_.size();
  if (unread + message.size() > node_.options().max_subscriber_buffer ||
      (connection_->unsent() > 0 && unread > BufferBudget::kAllowance &&
       !share_.may_buffer_ahead())) {
    log::warn("closing subscriber {}: it has {} bytes unread, and {} has no room for more",
              session_.address, unread,
              unread + message.size() > node_.options().max_subscriber_buffer
                  ? "--max-subscriber-buffer"
                  : "--max-client-memory");
    has_overflowed_ = true;
    close();
  } else if (is_running_) {
    own_messages_ += message;
  } else {
    replies_.bytes() += message;
    replies_.finish_reply(0);
    count_buffers();
    owner_.attend(/*is_urgent=*/true);
  }
}

}  // namespace joinery::server
