#pragma once

#include "check/search/search.hpp"

namespace joinery::checker {

/// Replaces the failure with ever shorter ones, until no event can go. Returns false if the
/// deadline came first.
bool shrink(const Search& search, Failure& failure);

}  // namespace joinery::checker
