#pragma once

#include "keyspace/keyspace.hpp"

#include <algorithm>

namespace joinery::engine {

using keyspace::Nanoseconds;

/// The time that a node goes by: the wall clock's, without its steps.
///
/// It never goes back, or an expired key would return. After a step back it runs a little slow
/// until the wall clock has caught up. Nor does it follow a step ahead by itself, since one write
/// stamped a year ahead would make the peers hold every later one back for a year.
class WallClock {
 public:
  /// Takes a reading of the wall clock and one of a steady clock, and gives the time to go by.
  Nanoseconds follow(Nanoseconds wall, Nanoseconds steady) {
    if (!anchor_) step_to(wall, steady);
    const Nanoseconds elapsed = steady - anchor_->steady;
    const Nanoseconds since_last = steady - last_.steady;
    const Nanoseconds latest = anchor_->time + elapsed + (elapsed / kGainsOneIn);
    const Nanoseconds earliest = last_.time + since_last - (since_last / kLosesOneIn);
    last_ = {std::max(earliest, std::min(wall, latest)), steady};
    // The anchor keeps up, so that what it may gain cannot be saved for one large step.
    if (elapsed >= kAnchorAge) anchor_ = {std::max(last_.time, anchor_->time + elapsed), steady};
    return last_.time;
  }

  /// Accepts a step ahead.
  void step_to(Nanoseconds wall, Nanoseconds steady) { anchor_ = last_ = {wall, steady}; }

 private:
  static constexpr Nanoseconds kGainsOneIn = 1000;
  static constexpr Nanoseconds kLosesOneIn = 10;
  static constexpr Nanoseconds kAnchorAge = 1'000'000'000'000;

  struct Reading {
    Nanoseconds time = 0;
    Nanoseconds steady = 0;
  };

  std::optional<Reading> anchor_;
  Reading last_;
};

}  // namespace joinery::engine
