#pragma once

#include "admin/redis_client.hpp"
#include "sharding/shard_map.hpp"

#include <filesystem>

namespace joinery::admin {

/// All the shards, as one of their members knows them.
class ShardSet {
 public:
  /// Nothing if that server, which the client is connected to, is not a member of a shard.
  static std::optional<ShardSet> of(RedisClient& client, const Target& member);

  [[nodiscard]] const sharding::ShardMap& map() const { return map_; }

  /// The shard's member at the first one's site, or else the first that answers. Throws if none
  /// does.
  [[nodiscard]] Target reach(const std::string& shard) const;

  /// Makes a folder with a backup of each shard, in the place of any earlier one. Throws if slots
  /// move meanwhile, since a key could then be in none.
  void back_up(const std::filesystem::path& folder, bool is_forced) const;

 private:
  Target first_;
  std::string site_;
  sharding::ShardMap map_;
};

/// The backups in such a folder, or the data folders of `--shards`. None for any other path.
std::vector<std::filesystem::path> shards_under(const std::filesystem::path& folder);

/// The files in such a folder, by shard. Throws if it is not whole.
std::map<std::string, std::filesystem::path> shard_backups_in(const std::filesystem::path& folder);

}  // namespace joinery::admin
