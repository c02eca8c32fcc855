// A client's commands that run at another member; and a guest, which is such a client there.

#include "commands/acl/user.hpp"
#include "server/clients/client.hpp"
#include "server/tunnels/envelope.hpp"

#include <fmt/core.h>

namespace joinery::server {

// Returns false if the request has to be run again later.
bool Client::forward(commands::Words words) {
  commands::Routing& routing = session_.routing;
  const commands::Forward request = *std::exchange(routing.forward, std::nullopt);
  if (!forwarder_) forwarder_.emplace(node_, host_, session_, [this] { work(); });
  owner_.attend(/*is_urgent=*/true);
  if (forwarder_->send(request, words, is_quiet_)) return !request.flushed;

  if (routing.watched && routing.watched->member == request.member)
    routing.watched->is_broken = true;
  routing.flushed.clear();
  reply_.error(fmt::format("TRYAGAIN {} cannot be reached", request.member));
  finish_reply(/*waits_for_disk=*/false);
  return true;
}

void Client::take_forwarded_replies() {
  while (!session_.is_ending && !is_clogged()) {
    const std::optional<std::string_view> reply = forwarder_->next_reply();
    if (!reply) break;
    replies_.bytes() += *reply;
    session_.routing.used.clear();
    queue_reply(/*waits_for_disk=*/false);
    forwarder_->track_last_reply();
  }
  // Its commands may or may not have run, and only the end of its connection can say that.
  if (forwarder_->has_failed()) session_.is_ending = true;
  forwarder_->review();
}

bool Client::open_envelope(commands::Words& words) {
  const std::optional<Envelope> envelope = Envelope::read(words.back());
  if (!envelope || words.size() == 1) return false;
  session_.db = envelope->db;
  session_.protocol = envelope->protocol;
  is_quiet_ = envelope->is_quiet;
  words = words.first(words.size() - 1);
  if (envelope->user == guest_rules_) return true;
  try {
    session_.user = commands::guest_user(envelope->user);
  } catch (
      const commands::BadRule&) {  // It is from a later release, with rules that this one lacks.
    return false;
  }
  guest_rules_ = envelope->user;
  return true;
}

void Client::finish_reply(bool waits_for_disk) {
  if (is_quiet_) {
    replies_.take_unfinished();
    if (!own_messages_.empty()) deliver(std::exchange(own_messages_, {}));
  } else if (!session_.routing.tunnel.empty()) {
    forwarder_->defer(replies_.take_unfinished());
  } else {
    queue_reply(waits_for_disk);
  }
}

// A guest's reply leaves only with batches that are durable, since its member has to get those.
void Client::queue_reply(bool waits_for_disk) {
  if (session_.is_guest)
    replies_.prefix_unfinished(ReplyHead{replies_.unfinished(), session_.db}.bytes());
  for (const keyspace::Prefix& home : session_.routing.used)
    replies_.hold_for(node_.replica().homes().ticket(home));
  session_.routing.used.clear();
  replies_.finish_reply(waits_for_disk || session_.is_guest ? node_.visible_extent() : 0);
  if (!own_messages_.empty()) deliver(std::exchange(own_messages_, {}));
}

}  // namespace joinery::server
