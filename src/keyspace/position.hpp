#pragma once

#include <cstdint>

namespace joinery::keyspace {

/// An entry's place in one node's journal, counted from 0. As an extent: the entries before it.
using Position = std::uint64_t;

}  // namespace joinery::keyspace
