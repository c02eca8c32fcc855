#include "commands/identity.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

#include <functional>
#include <set>

namespace joinery::commands {
namespace {

std::string description(const Session& session, Milliseconds now) {
  const auto& transaction = session.transaction;
  return fmt::format(
      "id={} addr={} laddr={} name={} age={} idle={} flags={} db={} sub=0 psub=0 multi={} qbuf=0 "
      "qbuf-free=0 argv-mem=0 obl=0 oll=0 omem=0 tot-mem=0 cmd={} user=default resp={} "
      "lib-name={} lib-ver={}\n",
      session.id, session.address, session.local_address, session.name,
      (now - session.began) / 1000, (now - session.last_active) / 1000, transaction ? 'x' : 'N',
      int{session.db}, transaction ? std::ssize(transaction->steps) : -1,
      session.last_command == nullptr ? "NULL" : session.last_command->name,
      static_cast<int>(session.protocol), session.library, session.library_version);
}

void describe_self(Call& call) {
  call.reply.verbatim(description(call.session, call.keyspace.now()));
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
    if (by_type && !call.is(3, "normal")) break;
    if (!by_id || ids.contains(static_cast<std::int64_t>(session->id))) {
      lines += description(*session, call.keyspace.now());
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

bool passes_filter(const Call& call, std::size_t at, const Session& session) {
  if (call.is_option(at, "id")) {
    return call.at_least(1, at + 1, "ERR client-id should be greater than 0") == session.id;
  }
  if (call.is_option(at, "addr")) return call[at + 1] == session.address;
  if (call.is_option(at, "laddr")) return call[at + 1] == session.local_address;
  if (call.is_option(at, "type")) return call.is(at + 1, "normal");
  if (call.is_option(at, "user")) return call[at + 1] == "default";
  require(call.is(at, "skipme") && (call.is(at + 1, "yes") || call.is(at + 1, "no")), kSyntaxError);
  return true;
}

void kill_clients(Call& call) {
  if (call.size() == 3) {
    require(disconnect_if(call, [&](const Session& other) { return other.address == call[2]; }) > 0,
            "ERR No such client");
    call.reply.ok();
    return;
  }
  call.reply.integer(disconnect_if(call, [&](const Session& other) {
    bool passes = true;
    bool is_spared = &other == &call.session;
    for (std::size_t at = 2; at < call.size(); at += 2) {
      passes &= passes_filter(call, at, other);
      if (call.is(at, "skipme") && call.is(at + 1, "no")) is_spared = false;
    }
    return passes && !is_spared;
  }));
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

// Nothing is ever evicted.
void accept_switch(Call& call) {
  require(call.is(2, "on") || call.is(2, "off"), kSyntaxError);
  call.reply.ok();
}

}  // namespace

Family client_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"client", -2, list_subcommands},
      {"client|getname", 2, get_name, kNoScript},
      {"client|id", 2, [](Call& call) { call.reply.integer(call.session.id); }, kNoScript},
      {"client|info", 2, describe_self, kNoScript},
      {"client|kill", -3, kill_clients, kNoScript},
      {"client|list", -2, list_clients, kNoScript},
      {"client|no-evict", 3, accept_switch, kNoScript},
      {"client|no-touch", 3, accept_switch, kNoScript},
      {"client|setinfo", 4, set_library, kNoScript},
      {"client|setname", 3, set_name, kNoScript},
  });
  return kCommands;
}

}  // namespace joinery::commands
