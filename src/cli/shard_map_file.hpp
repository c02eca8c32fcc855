#pragma once

#include "sharding/shard_map.hpp"

namespace joinery::cli {

/// If the file gives no slots, no shard has any. Throws `InputError`.
sharding::ShardMap read_shard_map(const std::string& path);

}  // namespace joinery::cli
