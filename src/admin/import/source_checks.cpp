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

// A line is such as "cmdstat_client|list:calls=2,usec=31".
void warn_of_missing_commands(const Import& import, const Deployment& source,
                              const Deployment& target) {
  if (target.primaries().front()->fact("joinery_version").empty()) return;
  std::map<std::string, std::uint64_t> missing;
  for (Endpoint* primary : source.primaries()) {
    for (const auto& [name, line] : primary->client().info("commandstats")) {
      const std::string command = commands::lower_case(name.substr(name.find('_') + 1));
      if (line.starts_with("calls=") && commands::command_named(command) == nullptr &&
          !is_between_servers(command))
        missing[command] += std::strtoull(line.c_str() + line.find('=') + 1, nullptr, 10);
    }
  }
  for (const auto& [command, calls] : missing) {
    std::string name = commands::upper_case(command);
    std::ranges::replace(name, '|', ' ');
    if (calls == 0) continue;
    import.on_warning(fmt::format("Joinery lacks {}, which the source has run {}", name,
                                  calls == 1 ? "once" : fmt::format("{} times", calls)));
  }
}

}  // namespace joinery::admin
