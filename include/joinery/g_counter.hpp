#pragma once

#include <joinery/concepts.hpp>
#include <joinery/detail/amount.hpp>
#include <joinery/detail/replica_map.hpp>

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace joinery {

/// A counter that only grows. Nothing conflicts: each replica adds to a slot of its own, and the
/// value is the sum of the slots.
class GCounter {
 public:
  /// Throws `std::overflow_error` if increments that each fitted where they were made have merged
  /// to more than 2^64 - 1. A merge is never refused, since replicas would then disagree for good.
  [[nodiscard]] std::uint64_t value() const {
    if (total_ > kMax) throw std::overflow_error("the counter overflows: its sum is past 2^64 - 1");
    return static_cast<std::uint64_t>(total_);
  }

  /// What one replica has added.
  [[nodiscard]] std::uint64_t slot(const ReplicaId& replica) const {
    const auto* entry = slots_.find(replica);
    return entry == nullptr ? 0 : entry->value;
  }

  /// Adds to the slot of `self`, and returns the delta. Throws `std::overflow_error`, and changes
  /// nothing, if the value would pass 2^64 - 1.
  GCounter increment(const ReplicaId& self, detail::Amount amount) {
    if (total_ + amount.value() > kMax) {
      throw std::overflow_error("the counter would overflow: its sum cannot pass 2^64 - 1");
    }
    return grow(self, amount.value());
  }

  /// Takes the larger of each slot.
  bool merge(const GCounter& other) {
    return slots_.merge(other.slots_, [this](std::uint64_t& ours, std::uint64_t theirs) {
      if (theirs <= ours) return false;
      total_ += theirs - ours;
      ours = theirs;
      return true;
    });
  }

  friend bool operator==(const GCounter&, const GCounter&) = default;

 private:
  friend class BoundedCounter;
  friend class PnCounter;
  friend detail::Format<GCounter>;

  static constexpr std::uint64_t kMax = std::numeric_limits<std::uint64_t>::max();

  // Bounds the one slot, and leaves the sum to the caller.
  GCounter grow(const ReplicaId& replica, std::uint64_t amount) {
    GCounter delta;
    if (amount == 0) return delta;
    if (amount > kMax - slot(replica)) {
      throw std::overflow_error("the counter would overflow: a slot cannot pass 2^64 - 1");
    }
    delta.total_ = delta.slots_[replica] = slots_[replica] += amount;
    total_ += amount;
    return delta;
  }

  detail::ReplicaMap<std::uint64_t> slots_;  // None holds 0.
  detail::Total total_ = 0;
};

}  // namespace joinery
