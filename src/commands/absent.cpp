#include "commands/absent.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace joinery::commands {
namespace {

struct Feature {
  std::string_view name;
  std::string_view commands;  // Each between spaces.
};

constexpr auto kAbsent = std::to_array<Feature>({
    {"this command",
     " debug lolwut memory|malloc-stats memory|purge migrate module pfdebug pfselftest "
     "script|debug "},
    {"Redis's replication", " failover psync replconf replicaof restore-asking slaveof sync "},
});

constexpr auto kClusterChanges = std::to_array<std::string_view>(
    {"addslots", "addslotsrange", "bumpepoch", "delslots", "delslotsrange", "failover",
     "flushslots", "forget", "meet", "replicate", "reset", "set-config-epoch", "setslot"});

}  // namespace

std::optional<std::string_view> absent_feature(std::string_view command) {
  const std::string spaced = ' ' + std::string(command) + ' ';
  for (const Feature& feature : kAbsent) {
    if (feature.commands.find(spaced) != std::string_view::npos) return feature.name;
  }
  return std::nullopt;
}

bool changes_redis_cluster(std::string_view command) {
  constexpr std::string_view kPrefix = "cluster|";
  return command.starts_with(kPrefix) &&
         std::ranges::count(kClusterChanges, command.substr(kPrefix.size())) > 0;
}

}  // namespace joinery::commands
