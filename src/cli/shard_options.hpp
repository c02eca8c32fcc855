#pragma once

#include "cli/settings.hpp"

namespace joinery::cli {

/// Reads the files that the flags for shards name. With `--shards`, it turns the settings into
/// those of the one that has `shard_number`. Throws `InputError`.
void resolve_shard(Flags& flags);

/// Before a start: refuses a folder that has one node's data for `--shards`, or the other way
/// round. A map that it has made by itself goes into that folder, for `joinery reshard`.
void prepare_shards_folder(const Flags& flags);

}  // namespace joinery::cli
