#pragma once

#include <cstdint>

namespace joinery::keyspace {

/// Which version of the formats a cluster writes. A program reads every level up to its top one.
enum class Level : std::uint8_t { one = 1, two };

inline constexpr Level kTopLevel = Level::two;

constexpr unsigned number_of(Level level) { return static_cast<unsigned>(level); }

}  // namespace joinery::keyspace
