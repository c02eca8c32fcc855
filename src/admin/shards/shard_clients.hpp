#pragma once

#include "admin/redis_client.hpp"
#include "sharding/greeting.hpp"
#include "sharding/resharding.hpp"

namespace joinery::admin {

/// Throws if the server is not a member of a shard.
sharding::Greeting greet(RedisClient& member);

/// Reaches real members, all with one user, password and set of TLS files.
class ShardClients final : public sharding::ShardControl {
 public:
  using Member = sharding::ShardMember;
  using Members = sharding::ShardMembers;
  using Position = sharding::SlotPosition;

  explicit ShardClients(Target access) : access_(std::move(access)) {}

  Description describe(const Member& member) override;
  void install(const Members& members, const sharding::ShardMap& map) override;
  void settle(const Members& from, const Members& at) override;
  std::vector<std::uint64_t> count_keys(const Member& member) override;
  sharding::Exported export_keys(const Member& member, std::uint64_t version,
                                 Position from) override;
  std::size_t import_keys(const Member& member, std::uint64_t version, std::string_view keys,
                          bool is_lead) override;
  std::optional<Position> erase_keys(const Member& member, std::uint64_t version,
                                     const sharding::HashSlots& slots, Position from,
                                     bool is_lead) override;
  void copy_libraries(const Member& from, const Member& to) override;
  double seconds() override;

 private:
  RedisClient& client_for(const Member& member);
  Answer ask(const Member& member, RedisClient::Words words) { return ask_all({member}, words)[0]; }

  /// All at once. Every member is asked, even if another has failed.
  std::vector<Answer> ask_all(const Members& members, RedisClient::Words words);

  Target access_;
  std::map<std::string, RedisClient> clients_;
};

}  // namespace joinery::admin
