#pragma once

// The commands that look after a cluster.

#include "admin/import/import.hpp"
#include "cli/commands.hpp"

namespace joinery::cli {

/// Sets the import's callbacks, and runs it.
Exit run_import(admin::Import import);

Exit show_status(const admin::Target& target);

/// Checks and describes a data folder or a backup, or those of each shard.
Exit inspect(const std::string& path);

// Unless it is given one shard, each of these takes all that there are.
Exit back_up(const admin::Target& target, const std::string& file, const std::string& shard,
             bool is_forced);
Exit restore(const std::string& file, const std::string& folder, const std::string& name,
             const std::string& shard);

/// It reaches the members at the file's addresses, in the way that `access` says.
Exit reshard(const admin::Target& access, const std::string& file, bool is_dry_run);

Exit salvage(const std::string& folder, const std::string& file);
Exit rejoin(const std::string& folder, const std::string& script);

}  // namespace joinery::cli
