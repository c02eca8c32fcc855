#pragma once

// A backup is a line of text, and then records, each with its length and a checksum of all so far.
// The first is the clock mode. The rest are journal entries: chunks, and a `SnapshotEnd`.

#include "keyspace/digest.hpp"
#include "replication/format/entries.hpp"

#include <fmt/core.h>

namespace joinery::server {

inline std::string first_line_of_backup(keyspace::Level level) {
  return fmt::format("joinery backup {}\n", number_of(level));
}

inline std::uint64_t chained_checksum(std::uint64_t before, std::string_view record) {
  return keyspace::checksum(replication::wire::bytes_of(before, keyspace::checksum(record)));
}

class BackupEncoder {
 public:
  BackupEncoder(std::string_view clock_mode, std::function<void(std::string_view)> write)
      : clock_mode_(clock_mode), write_(std::move(write)) {}

  /// All are of one level, which becomes the file's.
  void add(std::string_view entry) {
    if (const auto clock_mode = std::exchange(clock_mode_, std::nullopt)) {
      write_(first_line_of_backup(replication::level_of(entry)));
      add_record(*clock_mode);
    }
    add_record(entry);
  }

 private:
  void add_record(std::string_view record) {
    checksum_ = chained_checksum(checksum_, record);
    add_number(record.size());
    write_(record);
    add_number(checksum_);
  }

  void add_number(std::uint64_t number) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(number)>>(number);
    write_({bytes.data(), bytes.size()});
  }

  std::optional<std::string> clock_mode_;  // Until the first entry.
  std::function<void(std::string_view)> write_;
  std::uint64_t checksum_ = 0;
};

}  // namespace joinery::server
