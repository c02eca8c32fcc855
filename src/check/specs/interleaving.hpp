#pragma once

#include "check/specs/sequence_history.hpp"

namespace joinery::checker {

/// How this read, by a replica that has seen those writes, mixes two passages that were typed
/// concurrently between the same two neighbours. Empty if it does not.
///
/// A passage is what one replica inserts in a row, with nothing else done or received meanwhile,
/// each insert touching the passage so far. So it may be typed forwards or backwards.
std::string interleaving(const SequenceHistory& history, const Elements& read, WriteSet seen);

}  // namespace joinery::checker
