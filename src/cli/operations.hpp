#pragma once

// The commands that look after a cluster.

#include "admin/redis_client.hpp"
#include "cli/commands.hpp"

namespace joinery::cli {

Exit show_status(const admin::Target& target);

/// Of a data folder or a backup.
Exit inspect(const std::string& path);

Exit back_up(const admin::Target& target, const std::string& file);
Exit restore(const std::string& file, const std::string& folder, const std::string& name);
Exit rejoin(const std::string& folder, const std::string& script);

}  // namespace joinery::cli
