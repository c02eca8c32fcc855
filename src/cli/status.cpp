#include "admin/shards/shard_set.hpp"
#include "check/message.hpp"
#include "cli/operations.hpp"
#include "report/text_table.hpp"
#include "server/monitoring/advice.hpp"

#include <iostream>

namespace joinery::cli {
namespace {

using Fields = server::Status::Fields;

// How long writes may be on their way in a cluster that has converged.
constexpr const char* kSettleMilliseconds = "3000";

Fields shown(Fields fields) {
  for (auto& field : fields) field.second = checker::printable(field.second, 600);
  return fields;
}

void show_table(const std::vector<server::Status::Row>& rows) {
  report::TextTable table(std::cout, "");
  for (const server::Status::Row& row : rows) table.add(row);
  table.flush();
}

// Returns whether they have converged.
bool show_convergence(admin::RedisClient& node, std::vector<std::string> advice,
                      const std::vector<std::string>& lags) {
  if (!lags.empty() && advice.empty() &&
      !node.attempt({"CRDT.SETTLE", kSettleMilliseconds}).error) {
    std::cout << "\nConverged: those batches have arrived, and any later are on their way.\n";
    return true;
  }
  advice.insert(advice.end(), lags.begin(), lags.end());
  std::cout << (advice.empty() ? "\nConverged: every member holds the same writes.\n"
                               : "\nNot converged.\n");
  for (const std::string& line : advice) std::cout << "- " << line << '\n';
  return advice.empty();
}

Exit show_members(admin::RedisClient& node) {
  server::Status status{.self = shown(node.member_info())};
  for (const admin::Answer& peer : node.call({"CRDT.PEERS"}).elements)
    status.peers.push_back(shown(peer.fields()));
  // An older Joinery has no homes.
  for (const admin::Answer& home : node.attempt({"CRDT.HOME", "LIST"}).elements)
    status.homes.push_back(shown(home.fields()));

  std::vector<server::Status::Row> members = status.peer_rows();
  members.insert(members.begin() + 1, {status.self["name"], "this one, " + status.self["state"]});
  show_table(members);
  if (!status.homes.empty()) {
    std::cout << '\n';
    show_table(status.home_rows());
  }

  const server::Advice advice(std::move(status));
  const bool has_converged = show_convergence(node, advice.on_members, advice.on_lag);
  if (!advice.on_homes.empty()) std::cout << "\nHomes need attention.\n";
  for (const std::string& line : advice.on_homes) std::cout << "- " << line << '\n';
  return has_converged && advice.on_homes.empty() ? Exit::holds : Exit::failed;
}

// Returns what is wrong with it, if anything.
std::string show_shard(const admin::ShardSet& shards, const std::string& name) try {
  admin::RedisClient member(shards.reach(name));
  const bool has_converged = show_members(member) == Exit::holds;
  const std::string outage = member.info()["shard_outage"];
  if (!outage.empty()) return name + " serves no slot: " + checker::printable(outage, 600);
  return has_converged ? "" : name + " needs attention; see above";
} catch (const std::runtime_error& failure) {
  return checker::printable(failure.what(), 600);
}

}  // namespace

Exit show_status(const admin::Target& target) {
  admin::RedisClient node(target);
  const std::optional<admin::ShardSet> shards = admin::ShardSet::of(node, target);
  if (!shards) return show_members(node);
  const sharding::ShardMap& map = shards->map();
  std::vector<std::string> problems;
  for (const auto& [name, shard] : map.shards) {
    std::cout << "Shard " << checker::printable(name) << ", with slots "
              << checker::printable(sharding::slots_text(shard.slots)) << "\n\n";
    if (std::string problem = show_shard(*shards, name); !problem.empty())
      problems.push_back(std::move(problem));
    std::cout << '\n';
  }
  if (map.move) {
    problems.push_back(
        checker::counted(map.move->slots.count(), "slot is", "slots are") +
        " moving, and can only be read; if joinery reshard has stopped, run it again");
  }
  std::cout << "The map is version " << map.version
            << (problems.empty() ? ", and every shard has converged.\n" : ".\n");
  for (const std::string& problem : problems) std::cout << "- " << problem << ".\n";
  return problems.empty() ? Exit::holds : Exit::failed;
}

}  // namespace joinery::cli
