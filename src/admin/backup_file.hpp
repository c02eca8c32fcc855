#pragma once

// A backup is a line of text, and then records, each with its length and a checksum of all so far.
// The first is the clock mode. The rest are journal entries: chunks, and a `SnapshotEnd`.

#include "admin/new_file.hpp"
#include "keyspace/level.hpp"

#include <functional>
#include <optional>
#include <string>

namespace joinery::admin {

/// What a whole backup holds.
struct BackupSummary {
  std::string clock_mode;
  keyspace::Level level = keyspace::Level::one;
  std::uint64_t clock = 0;
  std::uint64_t checksum = 0;
};

class BackupWriter {
 public:
  BackupWriter(const std::filesystem::path& path, std::string_view clock);

  /// All are of one level, which becomes the file's.
  void add(std::string_view entry);

  /// Reads it back, and only then lets it replace any file of its name.
  BackupSummary commit();

 private:
  void add_record(std::string_view record);

  NewFile file_;
  std::optional<std::string> clock_;  // Until the first entry.
  std::uint64_t checksum_ = 0;
};

/// Gives each chunk's entry to `take`. Throws `StorageError` as soon as it finds any damage.
BackupSummary read_backup(const std::filesystem::path& path,
                          const std::function<void(std::string_view entry)>& take);

}  // namespace joinery::admin
