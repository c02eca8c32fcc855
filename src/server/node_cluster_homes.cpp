// The commands on homes.

#include "commands/error.hpp"
#include "replication/homes/prefix_text.hpp"
#include "server/node_cluster.hpp"

namespace joinery::server {

using commands::Error;
using commands::require;

std::vector<commands::Facts> NodeCluster::homes() {
  std::vector<commands::Facts> all;
  for (const replication::HomeStatus& home : node_.replica().homes().statuses()) {
    all.push_back(
        {{"db", std::int64_t{home.prefix.db}},
         {"prefix", home.prefix.text},
         {"home", home.route.home},
         {"standby", home.term.standby},
         {"term", static_cast<std::int64_t>(home.term.id.time)},
         {"failover", std::string(home.term.is_leased ? "automatic" : "manual")},
         {"served", std::int64_t{home.is_served()}},
         {"standby_in_step", home.is_standby_in_step ? std::int64_t{*home.is_standby_in_step} : -1},
         {"whole_copy", std::int64_t{home.route.is_whole}},
         {"trouble", home.route.problem}});
  }
  return all;
}

std::optional<std::string> NodeCluster::maker_of(const HomeChange& change) {
  require_replicating();
  require(change.prefix.text.size() <= replication::kMaxPrefixBytes,
          "ERR a prefix can have at most 256 bytes");
  require(change.home.empty() || !change.prefix.text.ends_with('*'),
          "ERR a prefix is not a pattern; leave out the '*'");
  for (const std::string* name : {&change.home, &change.standby}) {
    const replication::Membership* member = ledger().member_state().roster.find(*name);
    if (!name->empty() && *name != ledger().name() && (member == nullptr || member->is_retired)) {
      throw Error(
          fmt::format("ERR '{}' is not a member; this one is {}, and CRDT.PEERS lists the others",
                      replication::printable(name->substr(0, 64)), ledger().name()));
    }
  }
  require(change.standby.empty() || change.standby != change.home,
          "ERR a home cannot be its own standby");
  std::string maker = change.home;
  if (maker.empty()) {
    const replication::Term* term = ledger().homes().home_of(change.prefix);
    if (term == nullptr)
      throw Error("ERR that prefix has no home; CRDT.HOME LIST has those that do");
    maker = replication::name_of_writer(term->id.writer);
  }
  return maker == ledger().name() ? std::nullopt : std::optional(maker);
}

std::function<bool()> NodeCluster::make(const HomeChange& change) {
  return [outcome = node_.replica().homes().order(
              {change.prefix, !change.home.empty(), change.standby, change.is_forced})] {
    if (!outcome->error.empty()) throw Error(outcome->error);
    return outcome->is_over;
  };
}

void NodeCluster::require_no_home_at(const std::string& name) {
  for (const auto& [prefix, term] : ledger().homes().terms()) {
    if (!term.has_home || replication::name_of_writer(term.id.writer) != name) continue;
    throw Error(fmt::format(
        "ERR {} is the home of {}; move that first with CRDT.HOME SET, and add FORCE if {} is gone",
        name, replication::text_of(prefix), name));
  }
}

}  // namespace joinery::server
