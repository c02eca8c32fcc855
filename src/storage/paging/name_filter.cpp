#include "storage/paging/name_filter.hpp"

namespace joinery::storage {
namespace {

// A miss asks every filter, so the small ones get more bits, which cost little there.
std::size_t bits_for(std::size_t count) { return count * (count < 500'000 ? 16 : 11); }

// Five bits for each word, from the top of a product that mixes all of the hash in.
std::uint32_t bit_in(std::size_t word, std::uint64_t hash) {
  return std::uint32_t{1} << (((hash * 0x9E3779B97F4A7C15U) >> (59 - (5 * word))) % 32);
}

}  // namespace

NameFilter::NameFilter(std::size_t count) : blocks_(1 + (bits_for(count) / (8 * sizeof(Block)))) {}

void NameFilter::add(std::uint64_t hash) {
  auto& words = blocks_[place_of(hash)].words;
  for (std::size_t word = 0; word < words.size(); ++word) words[word] |= bit_in(word, hash);
}

bool NameFilter::may_have(std::uint64_t hash) const {
  const auto& words = blocks_[place_of(hash)].words;
  for (std::size_t word = 0; word < words.size(); ++word) {
    if ((words[word] & bit_in(word, hash)) == 0) return false;
  }
  return true;
}

}  // namespace joinery::storage
