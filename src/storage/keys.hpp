#pragma once

// The store's keys, and the record that closes a checkpoint.

#include "keyspace/position.hpp"

#include <string>
#include <string_view>

namespace joinery::storage {

using keyspace::Position;

/// An entry's key is its position. A chunk's is its checkpoint's number and its own index.
inline constexpr std::size_t kEntryKeySize = 8;
inline constexpr std::size_t kChunkKeySize = 16;

/// In place of a chunk's index, for the record that closes the checkpoint.
inline constexpr std::uint64_t kClosingIndex = UINT64_MAX;

/// Most significant byte first, so that keys sort.
std::string key_of(std::uint64_t number);

/// The number that a key begins with. Throws `Corruption` if it is too short.
std::uint64_t number_in(std::string_view key);

/// What closes a checkpoint's chunks.
struct Checkpoint {
  std::uint64_t number = 0;  ///< 0 is the empty one with which every store begins.
  Position replay_from = 0;
  Position replay_to = 0;  ///< The chunks may hold a part of any entry before this.
  std::uint64_t chunks = 0;
  std::uint64_t bytes = 0;
  std::string header;
};

std::string closing_record(const Checkpoint& checkpoint);

/// Throws `DecodeError`.
Checkpoint read_closing_record(std::uint64_t number, std::string_view record);

}  // namespace joinery::storage
