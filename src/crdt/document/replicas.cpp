#include "crdt/document/replicas.hpp"

#include <joinery/detail/wire.hpp>

#include <stdexcept>

namespace joinery {

// The counter as a varint, and then the name.
std::string Codec<ItemId>::encode(const ItemId& id) {
  return detail::encode_varint(id.counter).append(id.replica.name());
}

ItemId Codec<ItemId>::decode(std::string_view bytes) {
  const std::uint64_t counter = detail::take_varint(bytes);
  return {.replica = bytes, .counter = counter};
}

namespace detail {

ItemId Replicas::item_id(Id id) const {
  return id == 0 ? ItemId() : ItemId{.replica = name(replica_of(id)), .counter = counter_of(id)};
}

std::optional<Id> Replicas::find(const ItemId& item) const {
  if (item.counter == 0) return 0;
  const auto found = indexes_.find(item.replica);
  if (found == indexes_.end() || item.counter > kMaxCounter) return std::nullopt;
  return make_id(found->second, item.counter);
}

std::size_t Replicas::look_up(const ReplicaId& name) {
  if (const auto found = indexes_.find(name); found != indexes_.end()) return found->second;
  if (size() == kMaxReplicas) throw std::length_error("a document cannot have over 2^22 replicas");
  entries_.push_back({.name = name});
  return indexes_[name] = size() - 1;
}

}  // namespace detail
}  // namespace joinery
