#pragma once

#include "cli/settings.hpp"

namespace joinery::cli {

/// Reads the files that the flags for shards name. With `--shards`, it turns the settings into those
/// of the one that has `shard_number`. Throws `InputError`.
void resolve_shard(Flags& flags);

}  // namespace joinery::cli
