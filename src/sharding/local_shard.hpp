#pragma once

#include "keyspace/keyspace.hpp"
#include "sharding/shard_map.hpp"

namespace joinery::sharding {

/// What a member may do with a slot's keys.
enum class Access : std::uint8_t {
  none,      ///< They are another shard's.
  arriving,  ///< The same, and they are being copied to this one.
  leaving,   ///< They are being copied from it, and can only be read.
  full,
};

/// One member's newest map. It is stored in the system database, so the shard's other members get
/// it too, and no write to a slot can be stored without the map that allowed it.
class LocalShard {
 public:
  /// `origin` gives the origin of the shard's cluster, which changes when it is restored from a
  /// backup.
  LocalShard(keyspace::Keyspace& keys, std::string name, std::function<std::uint64_t()> origin)
      : keys_(keys), name_(std::move(name)), origin_(std::move(origin)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] keyspace::Keyspace& keys() const { return keys_; }

  /// Takes in a map that a peer has stored. Call it before the rest, whenever one may have.
  void refresh() {
    if (keys_.events().system_changes() != changes_seen_) read_stored();
  }

  /// Its version is 0 until there is one.
  [[nodiscard]] const ShardMap& map() const { return map_; }
  [[nodiscard]] const std::string& map_text() const { return text_; }
  /// The one that was in the backup from which the data comes, until another is stored. It does not
  /// count: the other shards may have moved on, or be elsewhere.
  [[nodiscard]] const std::optional<ShardMap>& restored() const { return restored_; }
  /// By the keyspace's time.
  [[nodiscard]] keyspace::Milliseconds changed_at() const { return changed_at_; }

  [[nodiscard]] Access access(std::size_t slot) const { return access_[slot]; }
  /// There must be a map.
  [[nodiscard]] const std::string& owner_of(std::size_t slot) const;

  /// Goes by that map from now on, if it is newer. Throws `ShardError` if it is another cluster's.
  void learn(const ShardMap& map);

  /// Writes the map, at level 2.
  void store();
  [[nodiscard]] bool is_stored() const { return stored_version_ == map_.version; }

  /// Learns and stores it. Throws `ShardError` if it has a newer, or another of that version.
  void install(const ShardMap& map);

  /// Of the shard that has written that keyspace, if any has.
  static std::optional<std::string> name_in(keyspace::Keyspace& keys);
  /// The same, if this is the delta that gives it.
  static std::optional<std::string_view> name_in(const keyspace::Delta& delta);

 private:
  void read_stored();
  void go_by(const ShardMap& map);

  keyspace::Keyspace& keys_;
  std::string name_;
  std::function<std::uint64_t()> origin_;
  std::optional<ShardMap> restored_;
  ShardMap map_;
  std::string text_;
  std::array<Access, kHashSlots> access_{};
  keyspace::Milliseconds changed_at_ = 0;
  std::uint64_t stored_version_ = 0;
  std::uint64_t changes_seen_ = 0;
};

}  // namespace joinery::sharding
