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
    {"functions", " fcall fcall_ro function "},
    {"this command",
     " debug memory|malloc-stats memory|purge module pfdebug pfselftest script|debug swapdb "},
    {"Redis's dump format", " dump migrate restore "},
    {"Redis's replication or sharding", " cluster failover psync replicaof slaveof sync "},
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
