#pragma once

// Memory for records. jemalloc rounds a small size up to a multiple of 16, which would add a sixth
// to a small key. So small sizes come from slabs, in steps of 4.
//
// All of a process's keyspaces share the slabs, with no lock. So only one thread at a time may use
// any of them.

#include <algorithm>
#include <bit>
#include <cstddef>

namespace joinery::keyspace {

/// What jemalloc allocates for this many bytes.
constexpr std::size_t capacity_for(std::size_t size) {
  const std::size_t step = std::max<std::size_t>(16, std::bit_floor(size) / 4);
  return (size + step - 1) & ~(step - 1);
}

namespace slabs {

inline constexpr std::size_t kStep = 4;
inline constexpr std::size_t kLargest = 256;

/// What `allocate` takes for this many bytes. Two sizes with the same capacity can share a place.
constexpr std::size_t capacity_for(std::size_t size) {
  return size <= kLargest ? (size + kStep - 1) & ~(kStep - 1) : keyspace::capacity_for(size);
}

/// The size is not 0. The place is aligned to 8 if the size is a multiple of that.
char* allocate(std::size_t size);

void release(char* place, std::size_t size);

}  // namespace slabs
}  // namespace joinery::keyspace
