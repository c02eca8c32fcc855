#include "commands/table.hpp"

namespace joinery::commands {
namespace {

void change_home(const Call& call, const Cluster::HomeChange& change) {
  Cluster& cluster = call.host.cluster();
  if (std::optional<std::string> member = cluster.maker_of(change)) {
    call.session.routing.forward = {std::move(*member)};
    return;
  }
  const Obstacle obstacle{{QueueName::Cause::home_order, call.session.id}};
  call.session.wait =
      Wait{obstacle, 0, [=, is_made = cluster.make(change)](Reply& reply, bool is_last) {
             if (!is_made()) {
               require(!is_last, "TIMEOUT the change is still under way; see CRDT.HOME LIST");
               return std::optional(obstacle);
             }
             reply.ok();
             return std::optional<Obstacle>();
           }};
}

void set_home(Call& call) {
  Cluster::HomeChange change{{call.session.db, std::string(call[2])}, std::string(call[3])};
  require(!change.home.empty(), "ERR a home is a member's name");
  for (std::size_t at = 4; at < call.size(); ++at) {
    if (call.is(at, "force") && !change.is_forced) {
      change.is_forced = true;
    } else {
      require(call.is_option(at, "standby") && change.standby.empty(), kSyntaxError);
      change.standby = call[++at];
      require(!change.standby.empty(), "ERR a standby is a member's name");
    }
  }
  change_home(call, change);
}

void end_home(Call& call) { change_home(call, {{call.session.db, std::string(call[2])}}); }

void get_home(Call& call) {
  const keyspace::Routes::Entry* home = call.keyspace.routes().of(call.session.db, call[2]);
  home != nullptr && home->second.has_home ? call.reply.bulk(home->second.home) : call.reply.null();
}

void list_homes(Call& call) { reply_with_facts(call.reply, call.host.cluster().homes()); }

template <bool Local>
void read_copies(Call& call) {
  call.session.routing.reads_local_copies = Local;
  call.reply.ok();
}

}  // namespace

Family home_commands() {
  constexpr unsigned kChanges = kProbes | kLevelTwo | kNoTransaction | kAdmin;
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.home", -2, list_subcommands},
      {"crdt.home|del", 3, end_home, kChanges},
      {"crdt.home|help", 2, list_subcommands},
      {"crdt.home|list", 2, list_homes, kAfterLoading},
      {"crdt.home|of", 3, get_home, kAfterLoading | kFast},
      {"crdt.home|set", -4, set_home, kChanges},
      {"readonly", 1, read_copies<true>, kFast},
      {"readwrite", 1, read_copies<false>, kFast},
  });
  return {kCommands, Category::connection};
}

}  // namespace joinery::commands
