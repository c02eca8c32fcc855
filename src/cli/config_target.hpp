#pragma once

#include "admin/redis_client.hpp"

namespace joinery::cli {

/// How to reach, from its own machine, the node that `joinery serve --config` runs with this file.
/// The password is looked for only if `needs_password`. Throws `InputError`.
admin::Target target_in_config(const std::string& path, bool needs_password);

}  // namespace joinery::cli
