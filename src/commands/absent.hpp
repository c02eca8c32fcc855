#pragma once

#include <optional>
#include <string_view>

namespace joinery::commands {

/// For the lower-case name of a Redis command that Joinery lacks: the feature, such as "lists".
std::optional<std::string_view> absent_feature(std::string_view command);

}  // namespace joinery::commands
