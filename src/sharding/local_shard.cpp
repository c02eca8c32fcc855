#include "sharding/local_shard.hpp"

#include <fmt/core.h>

#include <sstream>

namespace joinery::sharding {
namespace {

using keyspace::Kind;

// Every other field holds a map, and is named for its version and origin. If all maps shared one
// field, a late write of an old map could win.
constexpr std::string_view kNameField = "name";

keyspace::Key shard_key(keyspace::Keyspace& keys) {
  return keys.key(keyspace::kSystemDatabase, keyspace::kShardKey);
}

struct StoredMap {
  std::uint64_t origin = 0;
  std::uint64_t version = 0;

  [[nodiscard]] std::string field() const { return fmt::format("{} {}", version, origin); }
  friend auto operator<=>(const StoredMap&, const StoredMap&) = default;
};

std::set<StoredMap> maps_in(const keyspace::Key& key) {
  std::set<StoredMap> maps;
  key.elements(Kind::hash).for_each([&](keyspace::Element field) {
    StoredMap map;
    if (std::istringstream(std::string(field.name())) >> map.version >> map.origin)
      maps.insert(map);
  });
  return maps;
}

}  // namespace

std::optional<std::string> LocalShard::name_in(keyspace::Keyspace& keys) {
  const keyspace::Key key = shard_key(keys);
  const auto field = key.elements(Kind::hash).find(kNameField);
  return field ? std::optional(std::string(field->text().view())) : std::nullopt;
}

std::optional<std::string_view> LocalShard::name_in(const keyspace::Delta& delta) {
  const bool is_name = delta.db == keyspace::kSystemDatabase && delta.key == keyspace::kShardKey &&
                       delta.place.element == kNameField;
  return is_name ? delta.state.state().cell.base.value() : std::nullopt;
}

void LocalShard::read_stored() {
  const keyspace::Key key = shard_key(keys_);
  changes_seen_ = keys_.events().system_changes();
  const auto read = [&](StoredMap map) {
    return ShardMap::read(key.elements(Kind::hash).find(map.field()).value().text().view());
  };
  stored_version_ = 0;
  restored_.reset();
  const std::set<StoredMap> maps = maps_in(key);
  for (const StoredMap& map : maps) {
    if (map.origin == origin_()) stored_version_ = map.version;
  }
  if (stored_version_ == 0 && !maps.empty()) restored_ = read(*maps.rbegin());
  if (stored_version_ > map_.version) go_by(read({origin_(), stored_version_}));
}

const std::string& LocalShard::owner_of(std::size_t slot) const {
  return std::ranges::find_if(map_.shards,
                              [&](const auto& shard) { return shard.second.slots[slot]; })
      ->first;
}

void LocalShard::learn(const ShardMap& map) {
  if (map.version > 0 && map_.version > 0 && map.lineage != map_.lineage)
    throw ShardError("its map is of a separate cluster");
  if (map.version > map_.version) go_by(map);
}

void LocalShard::go_by(const ShardMap& map) {
  map_ = map;
  text_ = map.text();
  changed_at_ = keys_.now();
  const HashSlots own = map.slots_of(name_);
  const HashSlots moving = map.move && (map.move->from == name_ || map.move->to == name_)
                               ? map.move->slots
                               : HashSlots();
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
  key.put({Kind::hash, StoredMap{origin_(), map_.version}.field()}, text_);
  for (const StoredMap& old : maps_in(key)) {
    if (old.origin != origin_() || old.version < map_.version)
      key.remove({Kind::hash, old.field()});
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
