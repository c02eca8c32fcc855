#pragma once

#include "commands/session.hpp"
#include "sharding/guide.hpp"
#include "sharding/local_shard.hpp"

namespace joinery::commands {

/// What commands need of a member of a shard.
class Shards {
 public:
  Shards(keyspace::Keyspace& keys, const std::string& shard, std::string its_site,
         std::function<std::uint64_t()> origin)
      : local(keys, shard, std::move(origin)), guide(shard, its_site), site(std::move(its_site)) {}
  virtual ~Shards() = default;

  /// Sends a message to the other shards.
  virtual void publish(std::string_view channel, std::string_view message) = 0;

  /// The reply to `CRDT.SHARD HELLO`, from a member whose map has that checksum.
  virtual std::string greeting(std::string_view checksum) = 0;

  /// After the map has been changed here.
  virtual void review() = 0;

  struct Figures {
    std::uint64_t map_version = 0;
    std::size_t slots = 0;
    std::size_t moving_slots = 0;
    std::size_t at_other_sites = 0;  ///< Shards, as are the next.
    std::size_t unreachable = 0;
    std::uint64_t dropped_messages = 0;
  };

  [[nodiscard]] virtual Figures figures() const = 0;

  sharding::LocalShard local;
  sharding::Guide guide;
  std::string site;
  std::string outage = "it is starting";  ///< Why no slot is served; or empty.
};

}  // namespace joinery::commands
