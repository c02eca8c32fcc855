#pragma once

#include "keyspace/cell.hpp"

#include <algorithm>

namespace joinery::keyspace {

/// Bounds on the stamps of some cells. They need not be tight.
struct StampBounds {
  void add(const Cell& cell) { widen(cell.earliest_time(), cell.latest_stamp()); }
  void add(const StampBounds& other) { widen(other.earliest_time, other.latest); }

  /// Whether a deletion of the key with this stamp is sure to leave nothing, or everything.
  [[nodiscard]] bool is_all_before(const Stamp& floor) const { return latest <= floor; }
  [[nodiscard]] bool is_all_after(const Stamp& floor) const { return earliest_time > floor.time; }

  std::uint64_t earliest_time = UINT64_MAX;
  Stamp latest;

 private:
  void widen(std::uint64_t time, const Stamp& stamp) {
    earliest_time = std::min(earliest_time, time);
    if (stamp > latest) latest = stamp;
  }
};

}  // namespace joinery::keyspace
