#pragma once

#include <joinery/g_counter.hpp>

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace joinery {

/// A counter that goes up and down. Nothing conflicts: every step counts.
///
/// An update throws `std::overflow_error`, and changes nothing, if it would take the value out of
/// the range of `std::int64_t`, or one replica's steps in one direction past 2^64 - 1 in all.
class PnCounter {
 public:
  /// Throws `std::overflow_error` while merged steps add up to a value that does not fit. A step
  /// back toward the range is still accepted.
  [[nodiscard]] std::int64_t value() const {
    if (total() < kLowest || total() > kHighest) {
      throw std::overflow_error("the counter overflows: its value does not fit in 64 signed bits");
    }
    return static_cast<std::int64_t>(total());
  }

  /// Returns the delta.
  PnCounter increment(const ReplicaId& self, detail::Amount amount) {
    if (total() + amount.value() > kHighest) {
      throw std::overflow_error("the counter would overflow: its value cannot pass 2^63 - 1");
    }
    PnCounter delta;
    delta.up_ = up_.grow(self, amount.value());
    return delta;
  }

  /// Returns the delta.
  PnCounter decrement(const ReplicaId& self, detail::Amount amount) {
    if (total() - amount.value() < kLowest) {
      throw std::overflow_error("the counter would overflow: its value cannot go below -2^63");
    }
    PnCounter delta;
    delta.down_ = down_.grow(self, amount.value());
    return delta;
  }

  bool merge(const PnCounter& other) {
    const bool rose = up_.merge(other.up_);
    return down_.merge(other.down_) || rose;
  }

  friend bool operator==(const PnCounter&, const PnCounter&) = default;

 private:
  friend detail::Format<PnCounter>;

  static constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t kHighest = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] detail::Total total() const { return up_.total_ - down_.total_; }

  GCounter up_;
  GCounter down_;
};

}  // namespace joinery
