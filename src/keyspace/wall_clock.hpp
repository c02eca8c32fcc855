#pragma once

#include "keyspace/keyspace.hpp"

#include <algorithm>

namespace joinery::keyspace {

/// Follows the wall clock, but no further ahead than elapsed time allows. One write stamped a year
/// ahead would make the peers hold every later one back for a year.
class WallClock {
 public:
  /// Takes a reading of the wall clock and one of a steady clock, and gives the time to go by.
  Nanoseconds follow(Nanoseconds wall, Nanoseconds steady) {
    if (!anchor_) anchor_ = {wall, steady};
    const Nanoseconds elapsed = steady - anchor_->steady;
    const Nanoseconds time = std::min(wall, anchor_->time + elapsed + (elapsed / kSlew));
    // The anchor keeps up, so that what the slew allows cannot be saved for one large jump.
    if (elapsed >= kAnchorAge) anchor_ = {std::max(time, anchor_->time + elapsed), steady};
    return time;
  }

 private:
  static constexpr Nanoseconds kSlew = 1000;  // It gains at most one part in this many.
  static constexpr Nanoseconds kAnchorAge = 1'000'000'000'000;

  struct Anchor {
    Nanoseconds time;
    Nanoseconds steady;
  };

  std::optional<Anchor> anchor_;
};

}  // namespace joinery::keyspace
