#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::storage {

/// What can be read of a file in RocksDB's log format, which its manifest has too. RocksDB's own
/// reader does not say where, or in which file, it met damage.
struct LogFile {
  struct Record {
    std::size_t offset = 0;
    std::string bytes;
  };

  /// What follows the last record: nothing in a manifest, and zeros in a log of the journal.
  enum class Padding : std::uint8_t { none, zeros };

  LogFile(std::string_view bytes, Padding padding);

  std::vector<Record> records;           ///< All that are whole, on both sides of any damage.
  std::optional<std::size_t> broken_at;  ///< Where the first that is not whole begins.

  /// That record runs past the end or into the padding, and nothing else is wrong.
  bool is_only_cut = false;

  /// Its first bad fragment has a sector of zeros, as a power cut leaves. Neither this nor
  /// `is_only_cut` holds if one flipped bit explains the fault.
  bool is_torn = false;
};

}  // namespace joinery::storage
