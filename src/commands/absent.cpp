#include "commands/absent.hpp"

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

}  // namespace

std::optional<std::string_view> absent_feature(std::string_view command) {
  const std::string spaced = ' ' + std::string(command) + ' ';
  for (const Feature& feature : kAbsent) {
    if (feature.commands.find(spaced) != std::string_view::npos) return feature.name;
  }
  return std::nullopt;
}

}  // namespace joinery::commands
