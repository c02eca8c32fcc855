#pragma once

#include <joinery/detail/amount.hpp>
#include <joinery/detail/counter_set.hpp>
#include <joinery/detail/replica_map.hpp>

#include <cstdint>
#include <limits>
#include <stdexcept>

namespace joinery::detail {

/// Names one write: a replica's first is 1.
struct Dot {
  ReplicaId replica;
  std::uint64_t counter = 0;

  friend std::strong_ordering operator<=>(const Dot&, const Dot&) = default;
};

/// A set of dots. It takes the room of a version vector, plus one run for each gap.
class CausalContext {
 public:
  [[nodiscard]] bool contains(const Dot& dot) const {
    const auto* entry = counters_.find(dot.replica);
    return entry != nullptr && entry->value.contains(dot.counter);
  }

  /// How many dots there are.
  [[nodiscard]] Total size() const {
    Total size = 0;
    for (const auto& entry : counters_) {
      entry.value.for_each_run([&](Run run) { size += run.last - run.first + 1; });
    }
    return size;
  }

  /// The same dot, sharing this context's copy of a long name.
  [[nodiscard]] Dot shared(const Dot& dot) const {
    const auto* entry = counters_.find(dot.replica);
    return {.replica = entry == nullptr ? dot.replica : entry->replica, .counter = dot.counter};
  }

  /// Adds and returns the replica's next dot.
  Dot advance(const ReplicaId& replica) {
    CounterSet& counters = counters_[replica];
    if (counters.highest() == std::numeric_limits<std::uint64_t>::max()) {
      throw std::overflow_error("the replica's count of updates would overflow 2^64 - 1");
    }
    const std::uint64_t next = counters.highest() + 1;
    counters.insert({.first = next, .last = next});
    return {.replica = replica, .counter = next};
  }

  void insert(const Dot& dot) { insert(dot.replica, {.first = dot.counter, .last = dot.counter}); }
  void insert(const ReplicaId& replica, Run run) { counters_[replica].insert(run); }

  [[nodiscard]] const CounterSet& of(const ReplicaId& replica) const {
    static const CounterSet kNone;
    const auto* entry = counters_.find(replica);
    return entry == nullptr ? kNone : entry->value;
  }

  bool merge(const CausalContext& other) {
    return counters_.merge(other.counters_, [](CounterSet& ours, const CounterSet& theirs) {
      return ours.merge(theirs);
    });
  }

  [[nodiscard]] CausalContext without(const CausalContext& other) const {
    CausalContext rest;
    for (const auto& [replica, counters] : counters_) {
      const auto* theirs = other.counters_.find(replica);
      CounterSet left = theirs == nullptr ? counters : counters.without(theirs->value);
      if (!left.empty()) rest.counters_[replica] = std::move(left);
    }
    return rest;
  }

  /// Takes time in proportion to `size()`, which can be far more than the room that this takes.
  template <class Visit>
  void for_each_dot(Visit visit) const {
    for (const auto& entry : counters_) {
      entry.value.for_each_run([&](Run run) {
        for (Dot dot{.replica = entry.replica, .counter = run.first - 1}; dot.counter < run.last;) {
          ++dot.counter;
          visit(dot);
        }
      });
    }
  }

  friend bool operator==(const CausalContext&, const CausalContext&) = default;

 private:
  friend class ContextFormat;

  ReplicaMap<CounterSet> counters_;  // None is empty.
};

}  // namespace joinery::detail
