#pragma once

#include "check/rules.hpp"
#include "check/scenario_parser.hpp"

#include <joinery/check_options.hpp>

#include <optional>
#include <vector>

namespace joinery::checker {

inline constexpr double kDefaultSeconds = 10;

/// The type in the requests and scenarios of a check that has only `--ops`.
inline constexpr std::string_view kCustomType = "custom";

/// Options that have been checked, and what follows from them.
struct Plan {
  /// Throws `InputError`.
  Plan(CheckOptions given, Audience given_audience);

  CheckOptions options;
  Audience audience;
  std::vector<Rules> modes;          ///< One for each delivery mode.
  std::optional<History> replay;     ///< In the setting of the one mode.
  bool has_default_seconds = false;  ///< They count from when the subject has started.
};

}  // namespace joinery::checker
