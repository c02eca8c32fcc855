#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace joinery::simulator {

/// A property does not hold.
class Violation : public std::runtime_error {
 public:
  template <class... Values>
  explicit Violation(fmt::format_string<Values...> format, Values&&... values)
      : runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

}  // namespace joinery::simulator
