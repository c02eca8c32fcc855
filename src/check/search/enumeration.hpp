#pragma once

#include "check/search/search.hpp"

namespace joinery::checker {

/// Asks the subject about every history of 1 to `depth` events, shortest first. It assumes nothing
/// of the subject, and keeps nothing.
Ending enumerate_histories(const Search& search, unsigned depth);

}  // namespace joinery::checker
