#include "commands/admission.hpp"

#include "commands/acl/users.hpp"
#include "commands/client_description.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

using Reason = Denial::Reason;

void log_denial(const Call& call, Reason reason, std::string_view object, std::string_view user) {
  constexpr auto kReasons = std::to_array<std::string_view>({"command", "key", "auth", "channel"});
  const Session& client = call.session.client();
  const bool is_in_transaction = client.transaction || !call.may_wait;
  const std::string_view outside_scripts = is_in_transaction ? "multi" : "toplevel";
  std::string description = description_of(call, client);
  description.pop_back();
  call.host.users().denials.add({.reason = kReasons.at(static_cast<std::size_t>(reason)),
                                 .context = call.is_in_script ? "lua" : outside_scripts,
                                 .object = std::string(object),
                                 .user = std::string(user),
                                 .client = std::move(description),
                                 .at = call.keyspace.now()},
                                reason);
}

// Redis's words for a denied command, key and channel, which differ from place to place.
struct Wording {
  std::string_view opening;
  std::string_view command;  // It may have a place for the name.
  std::string_view key;
  std::string_view channel;
};

constexpr Wording kForClients{"NOPERM this user has no permissions to ", "run the '{}' command",
                              "access one of the keys used as arguments",
                              "access one of the channels used as arguments"};
constexpr Wording kForQueued{
    "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC "
    "call. This command is no longer allowed for the following reason: no permission to ",
    "execute the command or subcommand", "touch the specified keys",
    "access one of the channels used as arguments"};
constexpr Wording kForScripts{"ERR The user executing the script can't ",
                              "run this command or subcommand",
                              "access at least one of the keys mentioned in the command arguments",
                              "publish to the channel mentioned in the command"};

void ask_user(const Command& command, const Call& call, const Wording& wording) {
  const User& user = *call.session.user;
  const std::optional<Denial> denial = user.check(command, call.words);
  if (!denial) return;
  log_denial(call, denial->reason, object_of(*denial, command, call.words), user.name());
  std::string_view what = denial->reason == Reason::key ? wording.key : wording.channel;
  if (denial->reason == Reason::command) what = wording.command;
  throw Error(std::string(wording.opening) + fmt::format(fmt::runtime(what), command.name));
}

void require_permission(const Command& command, const Call& call, const Wording& wording) {
  if (!call.session.user->may_do_anything()) ask_user(command, call, wording);
}

void require_ready(const Call& call, unsigned traits) {
  if (const auto refusal = call.host.refusal(traits)) throw Error(*refusal);
}

}  // namespace

std::string_view object_of(const Denial& denial, const Command& command, Words words) {
  return denial.reason == Reason::command ? command.name : words[denial.word];
}

void admit(const Command& command, const Call& call) {
  Session& session = call.session;
  if (!session.is_authenticated && !command.has(kBeforeAuth)) {
    session.is_authenticated = call.host.users().is_open();
    require(session.is_authenticated, "NOAUTH Authentication required.");
  }
  require(!session.transaction || !command.has(kNoTransaction),
          "ERR Command not allowed inside a transaction");
  require_permission(command, call, kForClients);
  if (!session.subscriptions.empty() && !call.reply.is_resp3() && !command.has(kWhileSubscribed)) {
    throw Error(fmt::format(
        "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
        "allowed in this context",
        command.name));
  }
  unsigned traits = command.traits;
  if (command.has(kRunsQueue)) {
    traits = session.transaction ? session.transaction->traits & ~kAnsweredWhileBusy : 0;
  }
  if ((traits & kAfterLoading) != 0) traits |= kReads;
  require_ready(call, traits);
}

void admit_queued(const Command& command, const Call& call) {
  require_permission(command, call, kForQueued);
}

void admit_in_script(const Command& command, const Call& call, ScriptRights rights) {
  require(rights.may_call, "ERR a library can run commands only inside its functions");
  require((command.traits & kNeverInScripts) == 0,
          "ERR This Redis command is not allowed from script");
  require_permission(command, call, kForScripts);
  require(rights.may_write || (command.traits & (kWrites | kHasEffect)) == 0,
          "ERR Write commands are not allowed from read-only scripts.");
  if (command.has(kWrites))
    require_ready(call, rights.may_pass_max_memory ? kWrites : command.traits);
}

void admit_reading_any_key(const Call& call, std::string_view option) {
  if (call.host.shards() != nullptr)
    throw Error(fmt::format("ERR {} option of SORT denied in Cluster mode.", option));
  const User& user = *call.session.user;
  if (user.may_do_anything() || user.may_read_every_key(command_for(call.words), call.words))
    return;
  throw Error(
      fmt::format("ERR {} option of SORT denied due to insufficient ACL permissions.", option));
}

void log_in(const Call& call, std::string_view user, std::string_view password) {
  std::shared_ptr<const User> found = call.host.users().find(user);
  if (!found || !found->may_log_in(password)) {
    log_denial(call, Reason::auth, call[0], user);
    throw Error("WRONGPASS invalid username-password pair or user is disabled.");
  }
  call.session.user = std::move(found);
  call.session.is_authenticated = true;
}

}  // namespace joinery::commands
