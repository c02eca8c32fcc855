#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace joinery::simulator {

/// How often each thing of interest has happened.
using Tally = std::map<std::string, std::uint64_t>;

}  // namespace joinery::simulator
