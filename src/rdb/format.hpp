#pragma once

// The numbers of RDB, the format of Redis's dumps and of what `DUMP` returns.

#include <boost/crc.hpp>

#include <cstdint>

namespace joinery::rdb {

using Checksum = boost::crc_optimal<64, 0xad93d23594c935a9, 0, 0, true, true>;

/// Redis and Valkey parted after version 11, and Valkey went on from 80.
struct Version {
  static constexpr unsigned kWritten = 10;

  unsigned number = kWritten;

  [[nodiscard]] bool is_valkeys() const { return number == 80; }
  [[nodiscard]] bool is_known() const { return number <= 14 || is_valkeys(); }
};

/// The first byte of a key's record.
enum class Type : std::uint8_t {
  string = 0,
  list = 1,
  set = 2,
  zset_with_text_scores = 3,
  hash = 4,
  zset = 5,
  module = 7,
  list_ziplist = 10,
  set_intset = 11,
  zset_ziplist = 12,
  hash_ziplist = 13,
  list_of_ziplists = 14,
  stream = 15,
  hash_listpack = 16,
  zset_listpack = 17,
  list_of_listpacks = 18,
  stream_with_counts = 19,
  set_listpack = 20,
  stream_with_active_times = 21,
  valkey_hash_with_deadlines = 22,
  hash_with_deadlines = 24,
  hash_listpack_with_deadlines = 25,
  stream_with_producers = 26,
  stream_with_released_entries = 27,
  array = 28,
};

/// The first byte of any other record.
enum class Opcode : std::uint8_t {
  key_metadata = 243,  ///< In Valkey, a slot that is being imported.
  slot_sizes = 244,
  library = 245,
  module_data = 247,
  idle_time = 248,
  frequency = 249,
  note = 250,
  database_sizes = 251,
  deadline = 252,
  deadline_in_seconds = 253,
  database = 254,
  end = 255,
};

// First bytes of a length, or of a string, that are not part of a short length.
inline constexpr unsigned kLength14 = 0x40;
inline constexpr unsigned kLength32 = 0x80;
inline constexpr unsigned kLength64 = 0x81;
inline constexpr unsigned kInteger8 = 0xC0;  ///< The next two are of 16 and 32 bits.
inline constexpr unsigned kCompressed = 0xC3;

// The flags of a stream's entry.
inline constexpr std::int64_t kEntryIsDeleted = 1;
inline constexpr std::int64_t kEntryHasSameFields = 2;

}  // namespace joinery::rdb
