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

}  // namespace joinery::server
