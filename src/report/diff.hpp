#pragma once

#include "check/value.hpp"

#include <string>

namespace joinery::report {

/// A value as HTML, with the parts that the other lacks inside the element `tag`, which is empty
/// where only the other has more. In a long one, the stretches that the two share are cut to their
/// ends.
std::string diff_html(const checker::Value& value, const checker::Value& other,
                      std::string_view tag);

/// A value with nothing to compare it with. Only one of many hundred elements has any left out.
std::string value_html(const checker::Value& value);

}  // namespace joinery::report
