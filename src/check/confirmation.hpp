#pragma once

#include "check/outcome.hpp"

namespace joinery::checker {

/// Thrown when forked replicas have read differently from replayed ones.
struct UnfaithfulForks {};

/// Replays a failure that a search has found, to make sure of it, and diagnoses it. Throws
/// `UnfaithfulForks` or `InputError` if it does not repeat.
Counterexample confirmed(const Search& search, const Failure& failure,
                         Counterexample::Quality quality);

/// For a replay that has failed.
Counterexample diagnosed(const Search& search, Replay replay);

/// Nothing if the answer to the empty history holds.
std::optional<Counterexample> failure_at_the_start(const Search& search, const Answer& initial);

}  // namespace joinery::checker
