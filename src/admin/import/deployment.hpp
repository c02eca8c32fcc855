#pragma once

#include "admin/import/endpoint.hpp"
#include "admin/import/slot_map.hpp"

#include <chrono>
#include <list>

namespace joinery::admin {

/// The source or the target of an import: one server, or all the primaries of a Redis Cluster.
class Deployment {
 public:
  /// `target` may be any node of a cluster. The others get the same password and TLS settings.
  Deployment(const Target& target, Endpoint::Side side);

  /// Each key is on just one of these.
  [[nodiscard]] const std::vector<Endpoint*>& primaries() const { return primaries_; }
  Endpoint& owner_of(std::string_view key);

  /// How many keys it had when this connected.
  [[nodiscard]] std::uint64_t keys() const;

  /// Nothing unless it is a cluster.
  [[nodiscard]] const std::optional<SlotMap>& slots() const { return slots_; }

  /// How many of a cluster's slots have no primary. No key in them can be read.
  [[nodiscard]] std::size_t unserved_slots() const { return slots_ ? slots_->unserved_slots() : 0; }

  /// Returns false if it has no such database.
  bool select(int db);

  /// Call it often. A server may close a connection that is idle while another's keys are copied.
  void keep_alive();

  /// Throws if keys may have been missed since it was made: slots have moved, or a replica has lost
  /// its primary.
  void check_unchanged();

 private:
  void check_no_slot_is_moving();

  std::string host_;
  std::list<Endpoint> endpoints_;  // The first is the one that was named.
  std::vector<Endpoint*> primaries_;
  std::optional<SlotMap> slots_;
  std::chrono::steady_clock::time_point pinged_at_ = std::chrono::steady_clock::now();
};

}  // namespace joinery::admin
