#include "commands/client_description.hpp"

#include "commands/acl/user.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

std::string flags_of(const Session& session) {
  std::string flags;
  if (session.is_monitor) flags += 'O';
  if (!session.subscriptions.empty()) flags += 'P';
  if (session.transaction) flags += 'x';
  if (session.wait || session.block) flags += 'b';
  if (session.tracking) flags += 't';
  if (session.tracking && session.tracking->is_redirect_broken) flags += 'R';
  if (session.tracking && !session.tracking->prefixes.empty()) flags += 'B';
  if (!session.is_evictable) flags += 'e';
  return flags.empty() ? "N" : flags;
}

}  // namespace

// The fields that are 0 are for what Joinery does not have, such as a second buffer for replies.
std::string description_of(const Call& call, const Session& session) {
  const Milliseconds now = call.keyspace.now();
  const ConnectionState connection = call.host.connection_of(session);
  const auto& transaction = session.transaction;
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub={} "
      "multi={} qbuf={} qbuf-free=0 argv-mem=0 multi-mem={} rbs=0 rbp=0 obl=0 oll=0 omem={} "
      "tot-mem={} events={}{} cmd={} user={} redir={} resp={} lib-name={} lib-ver={}\n",
      session.id, session.address, session.local_address, connection.descriptor, session.name,
      (now - session.began) / 1000, (now - session.last_active) / 1000, flags_of(session),
      int{session.db}, session.subscriptions.of(TopicType::channel).size(),
      session.subscriptions.of(TopicType::pattern).size(),
      session.subscriptions.of(TopicType::shard_channel).size(),
      transaction ? std::ssize(transaction->steps) : -1, connection.requests,
      transaction ? transaction->bytes : 0, connection.replies, connection.total,
      connection.is_receiving ? "r" : "", connection.is_sending ? "w" : "",
      session.last_command == nullptr ? "NULL" : session.last_command->name, session.user->name(),
      session.tracking ? static_cast<std::int64_t>(session.tracking->redirect) : -1,
      static_cast<int>(session.protocol), session.library, session.library_version);
}

}  // namespace joinery::commands
