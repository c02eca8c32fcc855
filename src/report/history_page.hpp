#pragma once

#include "check/outcome.hpp"

#include <span>
#include <string>

namespace joinery::report {

/// A scenario that was run: its diagram, and its result.
std::string scenario_page(const checker::Scenario& scenario, std::span<const checker::Answer> steps,
                          const checker::Answer& result);

/// A check's verdict, with its counterexample drawn if it has one.
std::string outcome_page(const checker::Outcome& outcome, std::string_view subject);

}  // namespace joinery::report
