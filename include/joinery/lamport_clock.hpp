#pragma once

#include <joinery/replica_id.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <utility>

namespace joinery {

/// When a write was made, and by whom. The later time wins, and then the larger writer.
struct Stamp {
  std::uint64_t time = 0;
  ReplicaId writer;

  friend std::strong_ordering operator<=>(const Stamp&, const Stamp&) = default;
};

/// Gives one replica's writes stamps that beat every stamp that the replica has seen.
///
/// Keep one per replica, for all of its registers and maps. No operation turns it back.
class LamportClock {
 public:
  /// Reads physical time, in any unit that all replicas share. It may stall or run backwards.
  using TimeSource = std::function<std::uint64_t()>;

  /// Without a time source, the clock starts at 0 and counts writes. With one, a stamp is also
  /// never below the source's time, so that of two concurrent writes the later usually wins.
  explicit LamportClock(ReplicaId replica, TimeSource source = {})
      : replica_(std::move(replica)), source_(std::move(source)) {}

  [[nodiscard]] const ReplicaId& replica() const { return replica_; }

  /// The greatest time given out or observed.
  [[nodiscard]] std::uint64_t time() const { return time_; }

  /// The stamp for a new write, later than `after` too. Throws `std::overflow_error`, and changes
  /// nothing, if there is no later time.
  Stamp tick(const Stamp& after = {}) {
    const std::uint64_t latest = std::max(time_, after.time);
    if (latest == std::numeric_limits<std::uint64_t>::max()) {
      throw std::overflow_error("the clock would overflow: it has reached 2^64 - 1");
    }
    time_ = std::max(latest + 1, source_ ? source_() : 0);
    return {.time = time_, .writer = replica_};
  }

  /// Makes every later stamp beat this one.
  void observe(const Stamp& stamp) { time_ = std::max(time_, stamp.time); }

 private:
  ReplicaId replica_;
  TimeSource source_;
  std::uint64_t time_ = 0;
};

}  // namespace joinery
