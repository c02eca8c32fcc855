#pragma once

#include <optional>
#include <string_view>

namespace joinery::commands {

/// If this lower-case name is of a Redis command that Joinery lacks, what its error says is not
/// supported, such as "Redis's replication".
std::optional<std::string_view> absent_feature(std::string_view command);

}  // namespace joinery::commands
