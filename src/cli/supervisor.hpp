#pragma once

#include "cli/commands.hpp"

#include <variant>

namespace joinery::cli {

/// Forks `count` processes, and returns in each with its number, from 1. It passes signals on to
/// them, and forks again for one that has died.
///
/// In the first process it returns once all have ended: after SIGTERM or SIGINT, or if one cannot
/// start at first.
std::variant<Exit, std::uint64_t> supervise(std::uint64_t count);

}  // namespace joinery::cli
