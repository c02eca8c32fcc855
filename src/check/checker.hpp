#pragma once

#include "check/outcome.hpp"

namespace joinery::checker {

/// Carries out the plan: in each mode, the exhaustive search and then the random one. A failure is
/// shrunk, and replayed to make sure of it. Throws `InputError` if the subject misbehaves.
Outcome run_check(const Plan& plan, const Subject& subject, Progress& progress);

}  // namespace joinery::checker
