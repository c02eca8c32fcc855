#pragma once

#include "keyspace/key.hpp"

namespace joinery::keyspace {

/// Writes what one key reads as, with its deadline, over another. The source must exist.
void copy_over(Key& source, Key& target);

/// The bytes of the names and values that such a copy writes, and how many cells.
struct CopySize {
  std::size_t bytes = 0;
  std::size_t cells = 0;
};
CopySize copy_size(const Key& source);

}  // namespace joinery::keyspace
