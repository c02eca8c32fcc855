#pragma once

#include "check/search/numbering.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace joinery::checker {

/// The states of the whole system that have been reached, each a node for each replica. They are
/// kept whole, so none is ever mistaken for another.
///
/// A state's hash picks one of many shards. Threads may use different shards at once, and a shard
/// that grows is briefly held twice, not the whole set.
class VisitedSet {
 public:
  explicit VisitedSet(std::size_t replicas);

  static std::uint64_t hash(std::span<const Id> system) {
    std::uint64_t hash = 0;
    for (const Id node : system) {
      hash = (hash + node + 1) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29U;
    }
    return hash;
  }

  static std::size_t shard_of(std::uint64_t hash) { return hash >> 58U; }

  /// Starts to fetch what `insert` will read.
  void prefetch(std::uint64_t hash) const {
    const Shard& shard = shards_[shard_of(hash)];
    __builtin_prefetch(&shard.slots[(hash & shard.mask) * width_]);
  }

  /// Returns whether the state is new.
  bool insert(std::span<const Id> system, std::uint64_t hash);

  [[nodiscard]] std::size_t bytes() const;

 private:
  struct alignas(64) Shard {
    std::vector<Id> slots;
    std::size_t mask = 0;
    std::size_t size = 0;
  };

  void resize(Shard& shard, std::size_t slots) const;
  bool place(Shard& shard, std::span<const Id> system, std::uint64_t hash) const;

  std::size_t width_;
  std::array<Shard, 64> shards_;
};

}  // namespace joinery::checker
