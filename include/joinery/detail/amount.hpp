#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <utility>

namespace joinery::detail {

/// Holds the sum or difference of any number of 64-bit slots exactly.
__extension__ using Total = __int128;

/// A counter's step: any integer from 0 up. A plain unsigned parameter would take -1 for 2^64 - 1,
/// and 0.5 for 0.
class Amount {
 public:
  template <std::integral Integer>
  Amount(Integer value) : value_(static_cast<std::uint64_t>(value)) {  // NOLINT(*-explicit-*)
    if (std::cmp_less(value, 0)) throw std::invalid_argument("an amount cannot be negative");
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_;
};

}  // namespace joinery::detail
