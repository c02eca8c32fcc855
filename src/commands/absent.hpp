#pragma once

#include <optional>
#include <string_view>

namespace joinery::commands {

/// If this lower-case name is of a Redis command that Joinery lacks, what its error says is not
/// supported, such as "Redis's replication".
std::optional<std::string_view> absent_feature(std::string_view command);

/// Whether this lower-case name, such as "cluster|meet", is of a subcommand that changes a Redis
/// Cluster's nodes or slots.
bool changes_redis_cluster(std::string_view command);

}  // namespace joinery::commands
