#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>

namespace joinery::commands {

/// Counts durations, to within an eighth. Each power of two of a microsecond begins a bucket.
class Histogram {
 public:
  using Duration = std::chrono::nanoseconds;

  void add(Duration took) { ++counts_[bucket_of(took)]; }

  /// How many took less than that, which is a power of two of a microsecond.
  [[nodiscard]] std::uint64_t count_below(Duration limit) const {
    std::uint64_t count = 0;
    for (std::size_t bucket = 0; bucket < bucket_of(limit); ++bucket) count += counts_[bucket];
    return count;
  }

  /// The end of the bucket that has the one with this rank, from 1.
  [[nodiscard]] Duration at_rank(std::uint64_t rank) const {
    std::size_t bucket = 0;
    for (std::uint64_t count = 0; count < rank && bucket < counts_.size();)
      count += counts_[bucket++];
    return kTick * (bucket < kPerDoubling ? bucket
                                          : (kPerDoubling + (bucket % kPerDoubling))
                                                << ((bucket / kPerDoubling) - 1));
  }

 private:
  static constexpr Duration kTick{125};
  static constexpr std::size_t kPerDoubling = 8;
  static constexpr std::size_t kBuckets = 256;

  static std::size_t bucket_of(Duration time) {
    const auto ticks = static_cast<std::uint64_t>(time / kTick);
    const std::size_t shift = std::max<std::size_t>(std::bit_width(ticks), 4) - 4;
    return std::min((shift * kPerDoubling) + (ticks >> shift), kBuckets - 1);
  }

  std::array<std::uint64_t, kBuckets> counts_{};
};

}  // namespace joinery::commands
