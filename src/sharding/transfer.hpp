#pragma once

// What members do for `joinery reshard`, a few thousand keys at a time. Each step names the version
// of the map that it is for, and throws `ShardError` under any other. So a request that is left
// over from an earlier run does nothing.
//
// Only a key's home may write it. So every member of a shard that has homes gets each write, and
// takes its own keys; the one that `is_lead` also takes those with no home.

#include "sharding/local_shard.hpp"

namespace joinery::sharding {

using SlotPosition = keyspace::SlotIndex::Position;

struct Exported {
  std::string keys;  ///< For `import_keys`.
  std::size_t count = 0;
  std::optional<SlotPosition> next;
};

/// Of the slots that are leaving.
Exported export_keys(LocalShard& shard, std::uint64_t version, SlotPosition from);

/// Of the slots that are arriving. Returns how many it has taken.
std::size_t import_keys(LocalShard& shard, std::uint64_t version, std::string_view keys,
                        bool is_lead);

/// Of slots that are not this shard's. Returns where to go on.
std::optional<SlotPosition> erase_keys(LocalShard& shard, std::uint64_t version,
                                       const HashSlots& slots, SlotPosition from, bool is_lead);

}  // namespace joinery::sharding
