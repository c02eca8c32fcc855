#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace joinery::storage {

/// A Bloom filter of hashes, which reads one cache line for each.
class NameFilter {
 public:
  /// For up to this many hashes. Of those that it never had, under 1% seem to be in it.
  explicit NameFilter(std::size_t count);

  void add(std::uint64_t hash);
  [[nodiscard]] bool may_have(std::uint64_t hash) const;
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&blocks_[place_of(hash)]); }

  [[nodiscard]] std::size_t bytes() const { return blocks_.size() * sizeof(Block); }

 private:
  // A hash sets one bit in each word of one block.
  struct alignas(32) Block {
    std::array<std::uint32_t, 8> words{};
  };

  [[nodiscard]] std::size_t place_of(std::uint64_t hash) const {
    return ((hash >> 32U) * blocks_.size()) >> 32U;
  }

  std::vector<Block> blocks_;
};

}  // namespace joinery::storage
