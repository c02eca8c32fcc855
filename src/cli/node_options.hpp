#pragma once

#include "cli/settings.hpp"

#include <set>

namespace joinery::cli {

using Names = std::set<std::string>;

/// Gives each setting its value from its flag, or else the environment, or else `--config`. It
/// reads the files that hold secrets, and checks the settings against each other. `given` has those
/// that have a flag. Throws `InputError`.
Flags resolved(Flags flags, Names given);

}  // namespace joinery::cli
