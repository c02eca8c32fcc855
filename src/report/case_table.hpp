#pragma once

#include "cases/verification.hpp"

#include <ostream>
#include <span>

namespace joinery::report {

/// What a stage is held to.
enum class Standard : std::uint8_t { the_record, the_contract };

/// For each stage, the fixtures of its first variant, and any other that misses the standard.
void print_case(std::ostream& out, const cases::Case& verified,
                std::span<const cases::StageRun> runs, Standard standard);

/// "passes 20 of 40 fixtures", and what was not compared.
std::string tally(const cases::StageRun& run);

/// "#2 send a -> b: b has clock 0, not 2". Empty if there is no departure.
std::string departure_in_words(const cases::Observation& seen);

}  // namespace joinery::report
