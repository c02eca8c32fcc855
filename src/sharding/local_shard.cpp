#include "sharding/local_shard.hpp"

#include <fmt/core.h>

namespace joinery::sharding {
namespace {

using keyspace::Kind;

// Each other field is a version. With one field for all, a late write of an old map could win.
constexpr std::string_view kNameField = "name";

keyspace::Key shard_key(keyspace::Keyspace& keys) {
  return keys.key(keyspace::kSystemDatabase, keyspace::kShardKey);
}

std::set<std::uint64_t> versions_in(const keyspace::Key& key) {
  std::set<std::uint64_t> versions;
  key.elements(Kind::hash).for_each([&](keyspace::Element field) {
    if (field.name() != kNameField) versions.insert(std::stoull(std::string(field.name())));
  });
  return versions;
}

}  // namespace

std::optional<std::string> LocalShard::name_in(keyspace::Keyspace& keys) {
  const keyspace::Key key = shard_key(keys);
  const auto field = key.elements(Kind::hash).find(kNameField);
  return field ? std::optional(std::string(field->text().view())) : std::nullopt;
}

void LocalShard::read_stored() {
  const keyspace::Key key = shard_key(keys_);
  changes_seen_ = keys_.events().system_changes();
  const std::set<std::uint64_t> versions = versions_in(key);
  stored_version_ = versions.empty() ? 0 : *versions.rbegin();
  if (stored_version_ <= map_.version) return;
  learn(ShardMap::read(
      key.elements(Kind::hash).find(std::to_string(stored_version_)).value().text().view()));
}

const std::string& LocalShard::owner_of(std::size_t slot) const {
  return std::ranges::find_if(map_.shards, [&](const auto& shard) {
           return shard.second.slots[slot];
         })->first;
}

void LocalShard::learn(const ShardMap& map) {
  if (map.version <= map_.version) return;
  map_ = map;
  text_ = map.text();
  changed_at_ = keys_.now();
  const HashSlots own = map.slots_of(name_);
  const HashSlots moving =
      map.move && (map.move->from == name_ || map.move->to == name_) ? map.move->slots : HashSlots();
  for (std::size_t slot = 0; slot < kHashSlots; ++slot) {
    if (moving[slot]) {
      access_[slot] = own[slot] ? Access::leaving : Access::arriving;
    } else {
      access_[slot] = own[slot] ? Access::full : Access::none;
    }
  }
}

void LocalShard::store() {
  keyspace::Key key = shard_key(keys_);
  if (!key.elements(Kind::hash).find(kNameField)) key.put({Kind::hash, kNameField}, name_);
  key.put({Kind::hash, std::to_string(map_.version)}, text_);
  for (const std::uint64_t version : versions_in(key)) {
    if (version < map_.version) key.remove({Kind::hash, std::to_string(version)});
  }
  refresh();
}

void LocalShard::install(const ShardMap& map) {
  refresh();
  if (map.version == 0 || (map.version <= map_.version && map != map_)) {
    throw ShardError(fmt::format(
        "it already has another map, of version {}; is another joinery reshard running?",
        map_.version));
  }
  learn(map);
  store();
}

}  // namespace joinery::sharding
