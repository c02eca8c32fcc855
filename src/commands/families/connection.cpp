#include "commands/acl/users.hpp"
#include "commands/admission.hpp"
#include "commands/identity.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

void ping(Call& call) {
  if (call.size() > 2) throw wrong_arity("ping");
  if (!call.session.subscriptions.empty() && !call.reply.is_resp3()) {
    call.reply.list(std::array<std::string_view, 2>{"pong", call.size() == 2 ? call[1] : ""});
  } else {
    call.size() == 2 ? call.reply.bulk(call[1]) : call.reply.status("PONG");
  }
}

void select_db(Call& call) {
  if (call.integer(1) != 0) require_unsharded(call, "SELECT");
  call.session.db = call.db(1);
  call.reply.ok();
}

void quit(Call& call) {
  call.session.is_ending = true;
  call.reply.ok();
}

void reset_session(Call& call) {
  Session& session = call.session;
  session.discard_transaction();
  call.host.stop_pushing_to(session);
  session.replies = Replies::on;
  session.counts_use = true;
  session.routing.reads_local_copies = false;
  session.name.clear();
  session.db = 0;
  session.protocol = Protocol::resp2;
  session.user = call.host.users().default_user();
  session.is_authenticated = call.host.users().is_open();
  call.reply.status("RESET");
}

void authenticate(Call& call) {
  require(call.size() <= 3, kSyntaxError);
  require(call.size() == 3 || !call.host.users().default_user()->takes_any_password(),
          "ERR AUTH <password> called without any password configured for the default user. Are "
          "you sure your configuration is correct?");
  log_in(call, call.size() == 3 ? call[1] : "default", call.words.back());
  call.reply.ok();
}

void introduce(const Call& call) {
  Reply& reply = call.reply;
  const auto text = [&](std::string_view name, std::string_view value) {
    reply.bulk(name);
    reply.bulk(value);
  };
  reply.map(7);
  text("server", "redis");
  text("version", kRedisVersion);
  reply.bulk("proto");
  reply.integer(static_cast<int>(call.session.protocol));
  reply.bulk("id");
  reply.integer(call.session.id);
  text("mode", call.host.shards() == nullptr ? "standalone" : "cluster");
  text("role", "master");
  reply.bulk("modules");
  reply.array(0);
}

void hello(Call& call) {
  Session& session = call.session;
  Protocol protocol = session.protocol;
  if (call.size() > 1) {
    const std::int64_t version =
        call.integer(1, "ERR Protocol version is not an integer or out of range");
    require(version == 2 || version == 3, "NOPROTO unsupported protocol version");
    protocol = static_cast<Protocol>(version);
  }
  std::string name = session.name;
  for (std::size_t at = 2; at < call.size(); ++at) {
    if (call.is(at, "auth") && at + 2 < call.size()) {
      log_in(call, call[at + 1], call[at + 2]);
      at += 2;
    } else if (call.is_option(at, "setname")) {
      name = client_label(call[++at]);
    } else {
      throw Error(fmt::format("ERR Syntax error in HELLO option '{}'", call[at].substr(0, 128)));
    }
  }
  require(session.is_authenticated,
          "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
          "AUTH <user> <pass> option can be used to authenticate the client and select the RESP "
          "protocol version at the same time");
  session.name = std::move(name);
  session.protocol = protocol;
  introduce(call);
}

}  // namespace

Family connection_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"auth", -2, authenticate, kBeforeAuth | kFast},
      {"echo", 2, [](Call& call) { call.reply.bulk(call[1]); }, kFast},
      {"hello", -1, hello, kBeforeAuth | kFast},
      {"ping", -1, ping, kProbes | kWhileSubscribed | kFast},
      {"quit", -1, quit, kBeforeAuth | kWhileSubscribed | kNeverQueued | kFast},
      {"reset", 1, reset_session, kBeforeAuth | kWhileSubscribed | kNeverQueued | kFast},
      {"select", 2, select_db, kFast},
  });
  return {kCommands, Category::connection};
}

}  // namespace joinery::commands
