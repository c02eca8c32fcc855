#pragma once

#include "commands/command.hpp"

namespace joinery::commands {

/// The first key or database that the call may touch, and that the host holds back for now; or else
/// that it is not prepared. For an `EXEC`, that goes for every queued command and watched key.
std::optional<Obstacle> find_obstacle(const Command& command, const Call& call);

}  // namespace joinery::commands
