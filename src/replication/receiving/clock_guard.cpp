#include "replication/receiving/clock_guard.hpp"

#include <fmt/core.h>

namespace joinery::replication {

Milliseconds ClockGuard::lead_of(std::uint64_t stamp_time) const {
  return static_cast<Milliseconds>(stamp_time / 1'000'000) - env_.wall_time();
}

bool ClockGuard::is_in_future(std::uint64_t stamp_time) const {
  return !env_.has_logical_clock() && lead_of(stamp_time) > env_.settings().max_clock_skew;
}

bool ClockGuard::must_wait(const ReplicaId& writer, std::uint64_t stamp_time) {
  if (!is_in_future(stamp_time)) return false;
  if (!waiting_.insert_or_assign(writer, stamp_time).second) return true;
  ++waits_begun_;
  env_.warn(
      fmt::format("data from {} is stamped {} seconds ahead of this node's clock, and waits "
                  "until it is within --max-clock-skew; check both clocks",
                  printable(std::string(writer.name())), lead_of(stamp_time) / 1000));
  return true;
}

void ClockGuard::review() {
  std::erase_if(waiting_, [&](const auto& writer) { return !is_in_future(writer.second); });
}

}  // namespace joinery::replication
