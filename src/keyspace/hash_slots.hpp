#pragma once

#include <boost/crc.hpp>

#include <bitset>
#include <string_view>

namespace joinery::keyspace {

/// Redis Cluster divides the keys into this many.
inline constexpr std::size_t kHashSlots = 16'384;

using HashSlots = std::bitset<kHashSlots>;

/// What is between a key's first "{" and the next "}". Empty if it has no tag.
inline std::string_view hash_tag_of(std::string_view key) {
  const std::size_t open = key.find('{');
  const std::size_t close = key.find('}', open);
  if (close == std::string_view::npos) return {};
  return key.substr(open + 1, close - open - 1);
}

/// If a key has a hash tag, only that counts.
inline std::size_t hash_slot_of(std::string_view key) {
  if (const std::string_view tag = hash_tag_of(key); !tag.empty()) key = tag;
  boost::crc_xmodem_t crc;
  crc.process_bytes(key.data(), key.size());
  return crc.checksum() % kHashSlots;
}

}  // namespace joinery::keyspace
