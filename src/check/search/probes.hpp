#pragma once

// Short experiments that decide whether something that a subject offers can be relied on.

#include "check/search/search.hpp"

namespace joinery::checker {

/// Whether some histories read the same by way of forked replicas as when they are
/// replayed. A fork that shares something with its original does not.
bool forks_are_faithful(const Search& search);

/// The history ends with a message whose receiver returned something. This passes that back and
/// forth between two replicas, and says whether they come to rest. If not, it was no further delta,
/// but a value that the function happens to return, as JavaScript's `(total += amount)` does.
bool further_deltas_settle(Panel& panel, History events);

}  // namespace joinery::checker
