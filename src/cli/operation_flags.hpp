#pragma once

#include "cli/commands.hpp"

#include <functional>

namespace CLI {
class App;
}

namespace joinery::cli {

/// Adds the operators' commands, which operations.hpp declares. After parsing, the result runs the
/// one that was chosen, if any.
std::function<std::optional<Exit>()> add_operations(CLI::App& program);

}  // namespace joinery::cli
