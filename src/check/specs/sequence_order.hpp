#pragma once

#include "check/specs/sequence_history.hpp"

namespace joinery::checker {

/// Why no one order of the elements explains both this read, by a replica that has seen those
/// writes, and the history's others. Empty if one does.
std::string contradiction(const SequenceHistory& history, const Elements& read, WriteSet seen);

}  // namespace joinery::checker
