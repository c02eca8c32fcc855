#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>

namespace joinery::keyspace {

/// How many bytes of expired keys there are by deadline, in at most a thousand ranges.
class DeadlineHistogram {
 public:
  void add(std::uint64_t deadline, std::uint64_t bytes) {
    bytes_[deadline >> shift_] += bytes;
    while (bytes_.size() > kMaxRanges) widen();
  }

  void remove(std::uint64_t deadline, std::uint64_t bytes) {
    const auto range = bytes_.find(deadline >> shift_);
    range->second -= bytes;
    if (range->second == 0) bytes_.erase(range);
  }

  /// The earliest end of a range before which there are at least this many bytes, or all.
  [[nodiscard]] std::uint64_t end_of_oldest(std::uint64_t bytes) const {
    std::uint64_t end = 0;
    for (auto range = bytes_.begin(); range != bytes_.end() && bytes > 0; ++range) {
      end = (range->first + 1) << shift_;
      bytes -= std::min(bytes, range->second);
    }
    return end;
  }

 private:
  static constexpr std::size_t kMaxRanges = 1000;

  void widen() {
    ++shift_;
    for (const auto& [range, bytes] : std::exchange(bytes_, {})) bytes_[range / 2] += bytes;
  }

  unsigned shift_ = 0;
  absl::btree_map<std::uint64_t, std::uint64_t> bytes_;
};

}  // namespace joinery::keyspace
