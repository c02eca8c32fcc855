#include "admin/import/source_checks.hpp"

#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::admin {
namespace {

// Those that replicas and the nodes of a cluster send. The application has no need of them.
bool is_between_servers(std::string_view command) {
  return command.starts_with("cluster") || command == "psync" || command == "sync" ||
         command == "replconf" || command == "replicaof" || command == "slaveof" ||
         command == "failover" || command == "migrate" || command == "asking" ||
         command == "restore-asking";
}

bool may_name_several_keys(const commands::Command& command) {
  const auto& specs = command.keys.specs;
  return specs[1].first != 0 || specs[0].first != specs[0].last;
}

// A line is such as "cmdstat_client|list:calls=2,usec=31".
std::map<std::string, std::uint64_t> calls_at(const Deployment& source) {
  std::map<std::string, std::uint64_t> calls;
  for (Endpoint* primary : source.primaries()) {
    for (const auto& [name, line] : primary->client().info("commandstats")) {
      if (!line.starts_with("calls=") || line.starts_with("calls=0,")) continue;
      calls[commands::lower_case(name.substr(name.find('_') + 1))] +=
          std::strtoull(&line[line.find('=') + 1], nullptr, 10);
    }
  }
  return calls;
}

}  // namespace

void refuse_writing_to_source(const Deployment& source, const Deployment& target) {
  for (Endpoint* written : target.primaries()) {
    for (const Endpoint* read : source.primaries()) {
      if (!written->feeds(*read)) continue;
      throw std::invalid_argument(
          "--to is the same server as --from, or replicates to it, and the source is never "
          "written to");
    }
  }
}

void warn_of_missing_commands(const Import& import, const Deployment& source,
                              const Deployment& target) {
  if (target.primaries().front()->fact("joinery_version").empty()) return;
  const bool gains_slots = target.slots() && !source.slots();
  for (const auto& [command, calls] : calls_at(source)) {
    std::string name = commands::upper_case(command);
    std::ranges::replace(name, '|', ' ');
    const std::string times = calls == 1 ? "once" : fmt::format("{} times", calls);
    const commands::Command* known = commands::command_named(command);
    if (known == nullptr && !is_between_servers(command)) {
      import.on_warning(fmt::format("Joinery lacks {}, which the source has run {}", name, times));
    } else if (known != nullptr && gains_slots && may_name_several_keys(*known)) {
      import.on_warning(fmt::format(
          "the source has run {} {}; in shards, all the keys of one call need the same hash tag",
          name, times));
    }
  }
}

}  // namespace joinery::admin
