#pragma once

#include "check/search/search.hpp"

namespace joinery::checker {

/// Asks the subject about every history of 1 to `depth` events, shortest first. It assumes nothing
/// of the subject. It keeps only the answers that decide which events may follow.
Ending enumerate_histories(const Search& search, unsigned depth, std::size_t max_bytes);

}  // namespace joinery::checker
