#pragma once

#include "sharding/resharding.hpp"
#include "simulator/world.hpp"

namespace joinery::sharding {

/// Three shards at two sites, on the simulator's machines, with clients that write between any two
/// steps of a reshard. Members hear each other only now and then, unless a step waits for that.
class SimulatedShards final : public ShardControl {
 public:
  /// Ends `joinery reshard`, which gets no chance to tidy up.
  struct Killed {};

  enum class Mishap : std::uint8_t { killed_before, killed_after, crash_before, crash_after };

  /// Steps that may be left out, to show that the audit would notice.
  enum class Fault : std::uint8_t { none, settling, freezing_every_site, erasing };

  /// s1 and s2 have the slots.
  explicit SimulatedShards(std::uint64_t seed);

  static ShardMap map_of(const std::vector<std::string>& shards);

  /// Starts what has crashed, and lets every member catch up.
  void recover();

  /// What is wrong with the keys, given that the map should now be that one. Empty if nothing is.
  std::string audit(const ShardMap& map);

  Description describe(const ShardMember& member) override;
  void install(const ShardMembers& members, const ShardMap& map) override;
  void settle(const ShardMembers& from, const ShardMembers& at) override;
  std::vector<std::uint64_t> count_keys(const ShardMember& member) override;
  Exported export_keys(const ShardMember& member, std::uint64_t version,
                       SlotPosition from) override;
  std::size_t import_keys(const ShardMember& member, std::uint64_t version, std::string_view keys,
                          bool is_lead) override;
  std::optional<SlotPosition> erase_keys(const ShardMember& member, std::uint64_t version,
                                         const HashSlots& slots, SlotPosition from,
                                         bool is_lead) override;
  void copy_libraries(const ShardMember& /*from*/, const ShardMember& /*to*/) override {}
  double seconds() override { return 0; }

  std::size_t steps = 0;
  std::optional<std::pair<std::size_t, Mishap>> mishap;  ///< At that step.
  Fault fault = Fault::none;
  std::function<void()> between_steps;

  /// The imports that a killed run had sent. They arrive at any later time.
  std::vector<std::function<void()>> stragglers;

 private:
  struct Member {
    simulator::World* world = nullptr;
    simulator::Machine* machine = nullptr;
    std::unique_ptr<LocalShard> shard;  // Null while it is down.
  };

  struct Expected {
    std::optional<std::int64_t> sum;  // Nothing once it has been deleted.
    keyspace::Milliseconds deadline = 0;
  };

  Member& member_at(const ShardMember& member) { return members_.at({member.shard, member.name}); }
  Member& any_member();
  void step(const ShardMember& target, absl::FunctionRef<void(Member&)> work);
  static void make_durable(Member& member);
  void pass_time();
  void write_as_client();
  static std::string audit_key(const std::string& name, const Expected& expected,
                               keyspace::Keyspace& keys, bool is_owner);

  keyspace::Random random_;
  std::map<std::string, simulator::World> worlds_;
  std::map<std::pair<std::string, std::string>, Member> members_;
  std::map<std::string, Expected> model_;
};

}  // namespace joinery::sharding
