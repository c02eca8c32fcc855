#pragma once

#include "keyspace/keyspace.hpp"

namespace joinery::keyspace {

/// A hash of what every key reads as now, deadlines included, and of nothing else. It takes time in
/// proportion to the data.
Uint128 digest(Keyspace& keyspace);

/// The same on every machine, and in every release.
std::uint64_t checksum(std::string_view bytes);

}  // namespace joinery::keyspace
