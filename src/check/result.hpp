#pragma once

#include "check/subjects/subject.hpp"
#include "check/types/type.hpp"

#include <string>
#include <string_view>

namespace joinery::checker {

/// The key under which a type's reports go, such as "clocks". Empty if it has none.
std::string_view report_key(const Setting& setting);

/// One replica's report in words, such as "clock 3". Empty if the answer has no reports.
std::string report_in_words(const Setting& setting, const Answer& answer, std::size_t replica);

/// An answer as one line of JSON: `values` and what the type also reports, or else why there are
/// none.
std::string result_json(const Setting& setting, const Answer& answer);

}  // namespace joinery::checker
