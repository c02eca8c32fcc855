#pragma once

#include "admin/import/import.hpp"
#include "keyspace/hash_slots.hpp"

namespace joinery::admin {

/// The keys that are taken from one primary.
struct FollowScope {
  const Import& import;
  std::optional<keyspace::HashSlots> slots;  ///< In a Redis Cluster.

  [[nodiscard]] bool is_everything() const { return import.patterns.empty() && !slots; }
  [[nodiscard]] bool has(std::string_view key) const {
    return import.chooses(key) && (!slots || (*slots)[keyspace::hash_slot_of(key)]);
  }
};

}  // namespace joinery::admin
