#pragma once

#include "admin/new_file.hpp"
#include "server/backup_encoder.hpp"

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
  replication::HomeState homes;
  std::string shard;  ///< Empty if it is not a shard's.
};

class BackupWriter {
 public:
  BackupWriter(const std::filesystem::path& path, std::string_view clock);

  void add(std::string_view entry) { encoder_.add(entry); }

  /// Reads it back, and only then lets it replace any file of its name.
  BackupSummary commit();

 private:
  NewFile file_;
  server::BackupEncoder encoder_;
};

/// Gives each chunk's entry to `take`. Throws `StorageError` as soon as it finds any damage.
BackupSummary read_backup(const std::filesystem::path& path,
                          const std::function<void(std::string_view entry)>& take);

}  // namespace joinery::admin
