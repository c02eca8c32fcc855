#pragma once

// The cases and stages that are compiled into the program.

#include "cases/case.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::cases {

/// The bytes of one of the project's files, as it was when the program was compiled.
std::string_view embedded(std::string_view path);

inline const std::vector<std::string> kBuiltInCases{"FA-74891", "FA-75101"};

/// Every type's `repair` is the library's own. The two founding types also have faulty stages.
std::optional<Stage> built_in_stage(const checker::Type& type, const std::string& name);

}  // namespace joinery::cases
