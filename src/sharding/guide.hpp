#pragma once

#include "keyspace/deadline.hpp"
#include "sharding/shard_map.hpp"

#include <memory>
#include <set>

namespace joinery::sharding {

using keyspace::Milliseconds;

/// For some shards, the member that a client should use.
using Directions = std::map<std::string, std::string>;

/// Says which member of each shard this one sends its clients to: the nearest that serves.
///
/// Say that paris has lost its s1, and its clients use tokyo's. If they asked that one for the map,
/// they would get tokyo's members of every shard, and never come back. So the members in paris tell
/// it their clients' hosts, and what to say to those *visitors*.
class Guide {
 public:
  static constexpr std::size_t kMaxHosts = 4096;

  Guide(std::string shard, std::string site) : shard_(std::move(shard)), site_(std::move(site)) {}

  /// This site's member first, and then the rest by name.
  [[nodiscard]] std::vector<std::string> by_nearness(const Shard& shard) const;

  void set_serving(const std::string& shard, const std::string& member, bool is_serving);

  /// Of the shards that have a member which serves.
  [[nodiscard]] Directions directions(const ShardMap& map) const;

  /// The member of that shard for a client on that host.
  [[nodiscard]] std::string member_for(const std::string& host, const ShardMap& map,
                                       const std::string& shard) const;
  [[nodiscard]] bool has_visitors() const { return !visitors_.empty(); }

  /// A client there has asked for the map, or been redirected.
  void note_host(const std::string& host, Milliseconds now);
  [[nodiscard]] std::vector<std::string> own_hosts() const;

  void hear_of_visitors(const std::vector<std::string>& hosts, const Directions& directions,
                        Milliseconds now);
  void forget_visitors(Milliseconds now);

 private:
  struct Host {
    Milliseconds first_seen;
    Milliseconds last_seen;
  };

  struct Visitor {
    std::shared_ptr<const Directions> directions;
    Milliseconds heard_at = 0;
  };

  [[nodiscard]] std::optional<std::string> nearest_serving(const std::string& name,
                                                           const Shard& shard) const;

  std::string shard_;
  std::string site_;
  std::set<std::pair<std::string, std::string>> serving_;
  std::map<std::string, Host> hosts_;
  std::map<std::string, Visitor> visitors_;
};

}  // namespace joinery::sharding
