#include "commands/acl/users.hpp"
#include "commands/blocking.hpp"
#include "commands/client_description.hpp"
#include "commands/identity.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

#include <functional>
#include <set>

namespace joinery::commands {
namespace {

void describe_self(Call& call) { call.reply.verbatim(description_of(call, call.session)); }

std::string_view type_of(const Session& session) {
  return session.subscriptions.empty() ? "normal" : "pubsub";
}

// Redis's types for its own replication are known, and match no client.
std::string_view type_named(const Call& call, std::size_t at) {
  for (const std::string_view type : {"normal", "pubsub", "master", "replica", "slave"}) {
    if (call.is(at, type)) return type;
  }
  throw Error(fmt::format("ERR Unknown client type '{}'", call[at].substr(0, 128)));
}

void list_clients(Call& call) {
  const bool by_type = call.size() == 4 && call.is(2, "type");
  const bool by_id = call.is_option(2, "id");
  require(call.size() == 2 || by_type || by_id, kSyntaxError);
  std::set<std::int64_t> ids;
  for (std::size_t at = 3; by_id && at < call.size(); ++at) {
    ids.insert(call.integer(at, "ERR Invalid client ID"));
  }
  std::string lines;
  for (const Session* session : call.host.sessions()) {
    if (by_type && type_named(call, 3) != type_of(*session)) continue;
    if (!by_id || ids.contains(static_cast<std::int64_t>(session->id))) {
      lines += description_of(call, *session);
    }
  }
  call.reply.verbatim(lines);
}

// Returns how many.
std::size_t disconnect_if(const Call& call, const std::function<bool(const Session&)>& is_meant) {
  std::size_t count = 0;
  for (Session* session : call.host.sessions()) {
    if (session->is_ending || !is_meant(*session)) continue;
    session->is_ending = true;
    if (session != &call.session) call.host.disconnect(*session);
    ++count;
  }
  return count;
}

// The options of CLIENT KILL. Of one that is given twice, the last counts.
struct KillFilter {
  explicit KillFilter(const Call& call) {
    for (std::size_t at = 2; at < call.size(); at += 2) {
      if (call.is_option(at, "id")) {
        id = call.at_least(1, at + 1, "ERR client-id should be greater than 0");
      } else if (call.is_option(at, "addr")) {
        address = call[at + 1];
      } else if (call.is_option(at, "laddr")) {
        local_address = call[at + 1];
      } else if (call.is_option(at, "type")) {
        type = type_named(call, at + 1);
      } else if (call.is_option(at, "user")) {
        user = call.host.users().find(call[at + 1]);
        if (!user) throw Error(fmt::format("ERR No such user '{}'", call[at + 1].substr(0, 128)));
      } else {
        skips_self = call.is(at + 1, "yes");
        require(call.is(at, "skipme") && (skips_self || call.is(at + 1, "no")), kSyntaxError);
      }
    }
  }

  [[nodiscard]] bool passes(const Session& session, bool is_self) const {
    return type.value_or(type_of(session)) == type_of(session) && (!is_self || !skips_self) &&
           (!user || user == session.user) && id.value_or(session.id) == session.id &&
           address.value_or(session.address) == session.address &&
           local_address.value_or(session.local_address) == session.local_address;
  }

  std::optional<std::uint64_t> id;
  std::optional<std::string_view> address;
  std::optional<std::string_view> local_address;
  std::optional<std::string_view> type;
  std::shared_ptr<const User> user;
  bool skips_self = true;
};

void kill_clients(Call& call) {
  if (call.size() == 3) {
    require(disconnect_if(call, [&](const Session& other) { return other.address == call[2]; }) > 0,
            "ERR No such client");
    call.reply.ok();
    return;
  }
  const KillFilter filter(call);
  call.reply.integer(disconnect_if(
      call, [&](const Session& other) { return filter.passes(other, &other == &call.session); }));
}

void get_name(Call& call) {
  call.session.name.empty() ? call.reply.null() : call.reply.bulk(call.session.name);
}

void set_name(Call& call) {
  call.session.name = client_label(call[2]);
  call.reply.ok();
}

void set_library(Call& call) {
  require(call.is(2, "lib-name") || call.is(2, "lib-ver"), "ERR Unrecognized option");
  (call.is(2, "lib-name") ? call.session.library : call.session.library_version) =
      client_label(call[3]);
  call.reply.ok();
}

template <bool Session::* Setting>
void switch_off(Call& call) {
  require(call.is(2, "on") || call.is(2, "off"), kSyntaxError);
  call.session.*Setting = call.is(2, "off");
  call.reply.ok();
}

void set_replies(Call& call) {
  require(call.is(2, "on") || call.is(2, "off") || call.is(2, "skip"), kSyntaxError);
  Replies& replies = call.session.replies;
  if (call.is(2, "on")) replies = Replies::on;
  if (call.is(2, "off")) replies = Replies::off;
  if (call.is(2, "skip") && replies != Replies::off) replies = Replies::skip_next;
  call.reply.ok();
}

void pause_clients(Call& call) {
  if (call.size() > 4) throw wrong_subcommand_words(call);
  require(call.size() == 3 || call.is(3, "write") || call.is(3, "all"),
          "ERR CLIENT PAUSE mode must be WRITE or ALL");
  const Milliseconds time = patience_in_milliseconds(call, 2);
  call.host.pause(call.is(3, "write") ? Pause::writes : Pause::all, time);
  call.reply.ok();
}

void unpause_clients(Call& call) {
  call.host.pause(Pause::none, 0);
  call.reply.ok();
}

void unblock_client(Call& call) {
  if (call.size() > 4) throw wrong_subcommand_words(call);
  require(call.size() == 3 || call.is(3, "timeout") || call.is(3, "error"),
          "ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  std::optional<std::string_view> error;
  if (call.is(3, "error")) error = "UNBLOCKED client unblocked via CLIENT UNBLOCK";
  call.reply.integer(call.host.unblock(static_cast<std::uint64_t>(call.integer(2)), error));
}

}  // namespace

Family client_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"client", -2, list_subcommands},
      {"client|getname", 2, get_name, kNoScript},
      {"client|help", 2, list_subcommands},
      {"client|id", 2, [](Call& call) { call.reply.integer(call.session.id); }, kNoScript},
      {"client|info", 2, describe_self, kNoScript},
      {"client|kill", -3, kill_clients, kNoScript | kAdmin},
      {"client|list", -2, list_clients, kNoScript | kAdmin},
      {"client|no-evict", 3, switch_off<&Session::is_evictable>, kNoScript | kAdmin},
      {"client|no-touch", 3, switch_off<&Session::counts_use>, kNoScript | kFast},
      {"client|pause", -3, pause_clients, kNoScript | kAdmin},
      {"client|reply", 3, set_replies, kNoScript},
      {"client|setinfo", 4, set_library, kNoScript},
      {"client|setname", 3, set_name, kNoScript},
      {"client|unblock", -3, unblock_client, kNoScript | kAdmin},
      {"client|unpause", 2, unpause_clients, kNoScript | kAdmin},
  });
  return {kCommands, Category::connection};
}

}  // namespace joinery::commands
