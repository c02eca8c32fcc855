#include "admin/import/follow/source_slots.hpp"

namespace joinery::admin {

SourceSlots::SourceSlots(Target named, const std::optional<SlotMap>& map)
    : named_(std::move(named)), nodes_{named_.address} {
  for (std::size_t at = 0; map && at < map->primaries().size(); ++at) {
    nodes_.push_back(map->primaries()[at].address);
    shares_.push_back(map->slots_of(at));
  }
}

SlotMap SourceSlots::ask() {
  for (std::size_t left = nodes_.size();; std::ranges::rotate(nodes_, nodes_.begin() + 1)) {
    try {
      Target node = named_;
      node.address = nodes_.front();
      RedisClient client(node);
      SlotMap map(client, node.address.host);
      if (map.unserved_slots() > 0) client.fail("some of its cluster's slots have no primary");
      for (std::size_t at = 0; at < map.primaries().size(); ++at) {
        if (std::ranges::count(shares_, map.slots_of(at)) == 0)
          throw std::invalid_argument(kSourceSlotsMove);
      }
      return map;
    } catch (const std::runtime_error&) {
      if (--left == 0) throw;
    }
  }
}

server::Address SourceSlots::owner_of(const keyspace::HashSlots& slots) {
  const SlotMap map = ask();
  std::size_t at = 0;
  while (map.slots_of(at) != slots) ++at;
  return map.primaries()[at].address;
}

// Only the two nodes that a slot moves between know of it at first.
void SourceSlots::check_unmoved() {
  if (shares_.empty()) return;
  const SlotMap map = ask();
  for (const SlotMap::Primary& primary : map.primaries()) {
    Target node = named_;
    node.address = primary.address;
    RedisClient client(node);
    const SlotMap its_own(client, node.address.host);
    if (ClusterNode::ask(client).is_moving_slots || its_own.primaries().size() > shares_.size())
      throw std::invalid_argument(kSourceSlotsMove);
  }
}

}  // namespace joinery::admin
