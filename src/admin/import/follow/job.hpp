#pragma once

#include "admin/import/follow/reports.hpp"
#include "keyspace/delta.hpp"
#include "keyspace/hash_slots.hpp"

namespace joinery::admin {

/// Following one primary of the source into one shard of the target. It outlasts their connections.
struct FollowJob {
  const Import& import;
  FollowReports& reports;
  std::size_t number = 0;
  std::optional<keyspace::HashSlots> source_slots;  ///< In a Redis Cluster.
  std::optional<keyspace::HashSlots> target_slots;  ///< With shards.
  Target target;

  Import::Totals totals{.stage = Import::Totals::Stage::connecting};
  bool has_begun = false;            ///< It has copied or resumed in this process.
  bool may_erase = import.replaces;  ///< It may delete the target's keys that it `has`.

  [[nodiscard]] bool has(std::string_view key) const {
    const auto is_in = [&](const auto& slots) {
      return !slots || (*slots)[keyspace::hash_slot_of(key)];
    };
    return import.chooses(key) && is_in(source_slots) && is_in(target_slots);
  }
  [[nodiscard]] bool takes_every_write() const { return import.patterns.empty() && !target_slots; }
  [[nodiscard]] int databases() const { return target_slots ? 1 : keyspace::kClientDatabases; }
};

}  // namespace joinery::admin
