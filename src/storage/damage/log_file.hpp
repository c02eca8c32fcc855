#pragma once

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

  explicit LogFile(std::string_view bytes);

  std::vector<Record> records;           ///< All that are whole, on both sides of any damage.
  std::optional<std::size_t> broken_at;  ///< Where the first that is not whole begins.
  std::size_t broken_until = 0;          ///< Where that one's first bad fragment says that it ends.
  bool is_only_cut = false;  ///< The record runs past the end, and nothing else is wrong.
};

}  // namespace joinery::storage
