#pragma once

#include "admin/backup_file.hpp"
#include "admin/redis_client.hpp"

namespace joinery::admin {

/// Copies a running node's data, as of one instant, and reads the file back. It refuses a node
/// that has halted, unless it is forced.
BackupSummary back_up(RedisClient& node, const std::filesystem::path& file, bool is_forced);

/// Makes a new data folder of a backup. The folders that are restored from one backup found a new
/// cluster, with which no member of the old one can link.
BackupSummary restore(const std::filesystem::path& file, const std::filesystem::path& folder,
                      const std::string& name);

}  // namespace joinery::admin
