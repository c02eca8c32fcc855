#pragma once

#include "commands/call.hpp"

namespace joinery::commands {

/// Its line of `CLIENT LIST`.
std::string description_of(const Call& call, const Session& session);

}  // namespace joinery::commands
