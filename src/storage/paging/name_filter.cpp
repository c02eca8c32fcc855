#include "storage/paging/name_filter.hpp"

#include "keyspace/record.hpp"

namespace joinery::storage {
namespace {

constexpr std::size_t kBitsWhenMade = 12;
constexpr std::size_t kBitsWhenFull = 10;
constexpr std::size_t kLeastFilterBytes = 1024;

// Five bits for each word, from the top of a product that mixes all of the hash in.
std::uint32_t bit_in(std::size_t word, std::uint64_t hash) {
  return std::uint32_t{1} << (((hash * 0x9E3779B97F4A7C15U) >> (59 - (5 * word))) % 32);
}

}  // namespace

NameFilter::NameFilter(std::size_t count)
    : blocks_(keyspace::capacity_for(std::max(kLeastFilterBytes, count * kBitsWhenMade / 8)) /
              sizeof(Block)) {}

std::size_t NameFilter::place_of(std::uint64_t hash) const {
  return ((hash & UINT32_MAX) * blocks_.size()) >> 32U;
}

void NameFilter::add(std::uint64_t hash) {
  auto& words = blocks_[place_of(hash)].words;
  for (std::size_t word = 0; word < words.size(); ++word) words[word] |= bit_in(word, hash);
  ++added_;
}

bool NameFilter::may_have(std::uint64_t hash) const {
  const auto& words = blocks_[place_of(hash)].words;
  std::uint32_t missing = 0;
  for (std::size_t word = 0; word < words.size(); ++word)
    missing |= bit_in(word, hash) & ~words[word];
  return missing == 0;
}

bool NameFilter::is_overfull() const { return added_ * kBitsWhenFull > bytes() * 8; }

}  // namespace joinery::storage
