#pragma once

#include "check/search/search.hpp"

namespace joinery::checker {

/// Replicas that always read the same converge, whatever their merge does. Call this after searches
/// that held: it throws `InputError` if they saw no value change, and longer histories show none.
void refuse_a_constant(const Search& search);

}  // namespace joinery::checker
