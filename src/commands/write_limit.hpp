#pragma once

// A command can write far more than its request holds, as `COPY` and `SETRANGE` do. Each of those
// first asks here, and gets an `Error` if it is too much for one batch, or for a script's time.

#include "commands/call.hpp"

namespace joinery::commands {

/// About what an element takes in a batch, besides its name and its value.
inline constexpr std::size_t kElementOverhead = 16;

void require_writable(const Call& call, std::size_t bytes);

/// For a copy of all that the key reads as.
void require_copy_writable(const Call& call, const Key& source);

/// For a string that is to become so long.
void require_length(const Call& call, std::size_t length);

/// For the removal of so many elements of a list, or entries of a stream.
inline void require_removals_writable(const Call& call, std::size_t count) {
  require_writable(call, count * 3 * kElementOverhead);
}

/// For elements with these names and no values.
void require_names_writable(const Call& call, const std::vector<std::string>& names);

}  // namespace joinery::commands
