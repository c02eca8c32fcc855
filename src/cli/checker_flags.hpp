#pragma once

#include "cli/commands.hpp"

#include <functional>

namespace CLI {
class App;
}

namespace joinery::cli {

/// Adds `run`, `verify`, `check` and `helper`. After parsing, the result runs the one that was
/// chosen, if any.
std::function<std::optional<Exit>()> add_checker_commands(CLI::App& program);

}  // namespace joinery::cli
