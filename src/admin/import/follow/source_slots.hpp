#pragma once

#include "admin/import/slot_map.hpp"

namespace joinery::admin {

inline constexpr const char* kSourceSlotsMove =
    "the source's slots are moving; once that is over, run this again with --replace";

/// How a Redis Cluster's slots were divided when following began. A primary may be replaced, but no
/// slot may move. Each call throws `std::invalid_argument` if one has, and `std::runtime_error` if
/// that cannot be told now.
class SourceSlots {
 public:
  /// With no map, the source is one server.
  SourceSlots(Target named, const std::optional<SlotMap>& map);

  server::Address owner_of(const keyspace::HashSlots& slots);
  void check_unmoved();

 private:
  SlotMap ask();

  Target named_;
  std::vector<server::Address> nodes_;
  std::vector<keyspace::HashSlots> shares_;
};

}  // namespace joinery::admin
