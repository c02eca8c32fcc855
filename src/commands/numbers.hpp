#pragma once

// Numbers as Redis 7 reads and writes them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace joinery::commands {

/// Only the one way to write each: no plus sign, space or leading zero.
std::optional<std::int64_t> to_integer(std::string_view text);

/// What `strtod` reads whole, unless it is NaN or out of range.
std::optional<double> to_score(std::string_view text);
std::optional<long double> to_float(std::string_view text);

/// The end of a range, which may also be empty or out of range.
std::optional<double> to_score_bound(std::string_view text);

/// What `SORT` takes: that too, unless it is out of range.
std::optional<double> to_sort_weight(std::string_view text);

std::string score_text(double score);

/// To 17 places, less the zeros at the end.
std::string float_text(long double value);

}  // namespace joinery::commands
