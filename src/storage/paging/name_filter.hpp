#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace joinery::storage {

/// A Bloom filter of hashes that reads one cache line for each. It takes 10 to 15 bits for a hash,
/// and about one in 200 of those that it never had seem to be in it.
class NameFilter {
 public:
  /// With room for some more than this many.
  explicit NameFilter(std::size_t count = 0);

  void add(std::uint64_t hash);
  [[nodiscard]] bool may_have(std::uint64_t hash) const;

  /// It has had more than it was made for, and errs too often.
  [[nodiscard]] bool is_overfull() const;
  [[nodiscard]] std::size_t bytes() const { return blocks_.size() * sizeof(Block); }

 private:
  // A hash sets one bit in each word of one block.
  struct alignas(32) Block {
    std::array<std::uint32_t, 8> words{};
  };

  [[nodiscard]] std::size_t place_of(std::uint64_t hash) const;

  std::vector<Block> blocks_;
  std::size_t added_ = 0;
};

}  // namespace joinery::storage
