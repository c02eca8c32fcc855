#pragma once

#include <cstddef>

namespace joinery::simulator {

/// Runs that many members on a hub where nothing goes wrong, and prints what bench/fleet.py
/// measures of real ones. Its bytes are the posts', without what NATS adds.
void measure_fleet(std::size_t members);

}  // namespace joinery::simulator
