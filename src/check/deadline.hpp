#pragma once

#include <chrono>
#include <cstddef>

namespace joinery::checker {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// `Deadline::max()` stands for none.
using Deadline = Clock::time_point;

inline Deadline seconds_from_now(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

/// The end of an equal share of the time that is left.
inline Deadline share_of(Deadline deadline, std::size_t shares) {
  if (deadline == Deadline::max()) return deadline;
  const Deadline now = Clock::now();
  return now + (deadline - now) / static_cast<int>(shares);
}

}  // namespace joinery::checker
