#pragma once

#include "check/search/search.hpp"

#include <cstddef>

namespace joinery::checker {

inline constexpr std::size_t kMaxCheckedReplicas = 26;

/// Covers every history of 1 to `depth` events, shortest first, by visiting each distinct state of
/// the system once. The subject must report its states; throws `UnreliableStates` if they turn out
/// not to be a sound basis. The result does not depend on the number of jobs.
Ending search_states(const Search& search, unsigned depth, std::size_t max_bytes);

}  // namespace joinery::checker
