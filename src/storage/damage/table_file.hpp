#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::storage {

/// One write to the store. Of those with the same key, the highest sequence number counts.
struct StoredWrite {
  std::string key;
  std::uint64_t sequence = 0;
  bool is_deletion = false;
  std::string_view value;
};

/// The writes in each block of a RocksDB table whose checksum holds. They borrow from `bytes`.
///
/// RocksDB reads nothing of a table whose index or footer is damaged, or that is cut short, and a
/// checkpoint is one table. This needs neither, since it finds the blocks by their own shape.
std::vector<StoredWrite> whole_writes_in_table(std::string_view bytes);

}  // namespace joinery::storage
