#pragma once

#include "cases/verification.hpp"

#include <span>
#include <string>

namespace joinery::report {

/// A case, and what its stages did just now.
std::string case_page(const cases::Case& verified, std::span<const cases::StageRun> runs);

}  // namespace joinery::report
