#pragma once

#include "cli/commands.hpp"

#include <functional>

namespace CLI {
class App;
}

namespace joinery::cli {

/// Adds `status`, `import`, `backup`, `restore`, `rejoin` and `inspect`. After parsing, the result
/// runs the one that was chosen, if any.
std::function<std::optional<Exit>()> add_operations(CLI::App& program);

}  // namespace joinery::cli
