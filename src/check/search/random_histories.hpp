#pragma once

#include "check/search/search.hpp"

#include <cstdint>

namespace joinery::checker {

/// `count` random walks of 8 to `longest` events, the same for the same seed on any machine.
/// Each has a character of its own: some of the replicas, some of the updates, often just those of
/// one element, at random or each in turn, and a rate and manner of syncs. Faults need the same few
/// things to collide, again and again.
Panel::Source random_histories(const Search& search, std::uint64_t seed, std::uint64_t count,
                               std::size_t longest = kMaxHistory);

}  // namespace joinery::checker
