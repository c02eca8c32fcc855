#pragma once

#include <chrono>
#include <cstdint>

namespace joinery::server {

/// Decides when the open batch goes to the disk, so that many clients share one sync.
///
/// The clients that a sync releases are mostly back within microseconds, and one that just misses
/// the next sync waits for two. So it gathers them, for as long as they keep coming.
class GroupCommit {
 public:
  using Clock = std::chrono::steady_clock;

  /// A sync has ended, and this many clients are waiting, for it or for the next.
  void note_sync(std::size_t waiting, Clock::time_point now) {
    expected_ = waiting;
    gathered_ = SIZE_MAX;
    synced_at_ = now;
  }

  /// Whether to look for more requests first.
  bool is_gathering(std::size_t waiting, Clock::time_point now) {
    if (gathered_ != waiting) last_came_at_ = now;
    gathered_ = waiting;
    return waiting < expected_ && now - last_came_at_ < kLongestGap &&
           now - synced_at_ < kLongestWait;
  }

 private:
  static constexpr std::chrono::microseconds kLongestGap{100};
  static constexpr std::chrono::microseconds kLongestWait{1000};

  std::size_t expected_ = 0;
  std::size_t gathered_ = 0;
  Clock::time_point synced_at_;
  Clock::time_point last_came_at_;
};

}  // namespace joinery::server
