#pragma once

#include "admin/redis_client.hpp"
#include "keyspace/hash_slots.hpp"

namespace joinery::admin {

/// Which primary of a Redis Cluster serves which keys.
class SlotMap {
 public:
  struct Primary {
    std::string id;
    server::Address address;
  };

  /// Asks any node of the cluster, which was reached at `host`.
  SlotMap(RedisClient& node, const std::string& host);

  [[nodiscard]] const std::vector<Primary>& primaries() const { return primaries_; }

  /// An index into those. Nothing if no primary serves the key's slot.
  [[nodiscard]] std::optional<std::size_t> owner_of(std::string_view key) const;

  [[nodiscard]] keyspace::HashSlots slots_of(std::size_t primary) const;
  [[nodiscard]] std::size_t unserved_slots() const;
  [[nodiscard]] bool has_same_owners(const SlotMap& other) const;

 private:
  std::vector<Primary> primaries_;
  std::vector<std::optional<std::size_t>> owners_;  // By slot.
};

/// What a node of a Redis Cluster says of itself.
struct ClusterNode {
  std::string id;
  bool is_moving_slots = false;  ///< Only the two nodes that a slot moves between know of it.

  static ClusterNode ask(RedisClient& node);
};

}  // namespace joinery::admin
