#include "admin/import/slot_map.hpp"

#include <algorithm>
#include <sstream>

namespace joinery::admin {

// Each range is its first and last slot, its primary as host, port and id, and then its replicas.
SlotMap::SlotMap(RedisClient& node, const std::string& host) : owners_(keyspace::kHashSlots) {
  for (const Answer& range : node.call({"CLUSTER", "SLOTS"}).elements) {
    const std::vector<Answer>& parts = range.elements;
    if (parts.size() < 3 || parts[2].elements.size() < 3 || parts[0].number() < 0 ||
        parts[1].number() >= std::ssize(owners_)) {
      node.fail("its reply to CLUSTER SLOTS is malformed");
    }
    const std::vector<Answer>& where = parts[2].elements;
    const std::string id = where[2].text.value_or("");
    const auto index = static_cast<std::size_t>(std::ranges::find(primaries_, id, &Primary::id) -
                                                primaries_.begin());
    if (index == primaries_.size()) {
      const std::string named = where[0].text.value_or("");  // It may not know.
      primaries_.push_back({id,
                            {named.empty() || named == "?" ? host : named,
                             static_cast<std::uint16_t>(where[1].number())}});
    }
    for (std::int64_t slot = parts[0].number(); slot <= parts[1].number(); ++slot)
      owners_[static_cast<std::size_t>(slot)] = index;
  }
}

std::optional<std::size_t> SlotMap::owner_of(std::string_view key) const {
  return owners_[keyspace::hash_slot_of(key)];
}

keyspace::HashSlots SlotMap::slots_of(std::size_t primary) const {
  keyspace::HashSlots slots;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) slots[slot] = owners_[slot] == primary;
  return slots;
}

std::size_t SlotMap::unserved_slots() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(owners_, [](const auto& owner) { return !owner; }));
}

bool SlotMap::has_same_owners(const SlotMap& other) const {
  return std::ranges::equal(owners_, other.owners_, [&](const auto& here, const auto& there) {
    return here && there ? primaries_[*here].id == other.primaries_[*there].id : here == there;
  });
}

// Its own line is "id address myself,master ...", and ends as in "[93->-id]" if slot 93 is moving.
ClusterNode ClusterNode::ask(RedisClient& node) {
  std::istringstream lines(node.call({"CLUSTER", "NODES"}).text.value_or(""));
  for (std::string line; std::getline(lines, line);) {
    if (line.find(" myself,") != std::string::npos)
      return {line.substr(0, line.find(' ')), line.find(" [") != std::string::npos};
  }
  node.fail("its reply to CLUSTER NODES does not list itself");
}

}  // namespace joinery::admin
