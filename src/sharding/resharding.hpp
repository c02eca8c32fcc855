#pragma once

#include "sharding/transfer.hpp"

#include <functional>

namespace joinery::sharding {

struct ShardMember {
  std::string shard;
  std::string name;
  std::string address;

  [[nodiscard]] std::string label() const { return name + " of " + shard; }
};

using ShardMembers = std::vector<ShardMember>;

/// What resharding asks of running members. Each call returns once what it has done is durable, or
/// throws `std::runtime_error`.
class ShardControl {
 public:
  struct Description {
    ShardMap map;
    std::set<std::string> roster;    ///< The names of its shard's members.
    std::vector<std::string> homes;  ///< Their prefixes.
    double distance = 0;             ///< The time that it took to answer.
  };

  virtual ~ShardControl() = default;

  /// Throws too if it is another member, or is not ready.
  virtual Description describe(const ShardMember& member) = 0;

  virtual void install(const ShardMembers& members, const ShardMap& map) = 0;

  /// Waits until each of `at` has all that any of `from` has now. All are of one shard.
  virtual void settle(const ShardMembers& from, const ShardMembers& at) = 0;

  /// About how many keys each slot has. After it, exports, imports and erasures are quick.
  virtual std::vector<std::uint64_t> count_keys(const ShardMember& member) = 0;

  // As in transfer.hpp.
  virtual Exported export_keys(const ShardMember& member, std::uint64_t version,
                               SlotPosition from) = 0;
  virtual std::size_t import_keys(const ShardMember& member, std::uint64_t version,
                                  std::string_view keys, bool is_lead) = 0;
  virtual std::optional<SlotPosition> erase_keys(const ShardMember& member, std::uint64_t version,
                                                 const HashSlots& slots, SlotPosition from,
                                                 bool is_lead) = 0;

  virtual void copy_libraries(const ShardMember& from, const ShardMember& to) = 0;

  /// By any steady clock.
  virtual double seconds() = 0;
};

/// Moves slots, in small groups, until the running shards match a map.
///
/// All its state is in the map. Each version goes first to one member, which takes only one map of
/// that version, and is then safe for any member to learn at any time. So it can be killed at any
/// step and run again, and two runs at once only make one of them fail.
class Resharding {
 public:
  struct Progress {
    std::size_t slots = 0;
    std::uint64_t keys = 0;
    double longest_pause = 0;  ///< In seconds, for which a group took no writes.
  };

  /// Looks at every member and makes the plan; it changes nothing. If no shard of `wanted` has
  /// slots, they are divided evenly. Throws `ShardError` with all that stands in the way.
  Resharding(ShardControl& control, ShardMap wanted, std::uint64_t run_id);

  [[nodiscard]] const std::vector<Move>& plan() const { return plan_; }
  [[nodiscard]] const ShardMap& map() const { return map_; }

  /// If it fails in the middle of a group, it first tries to let those slots take writes again.
  Progress run(const std::function<void(const Progress&)>& on_progress);

 private:
  // The first is the lead: the nearest, through which the keys go.
  struct Running {
    ShardMembers members;
    std::vector<std::string> homes;

    [[nodiscard]] ShardMembers writers() const {
      return homes.empty() ? ShardMembers{members.front()} : members;
    }
  };

  void look_at(const std::string& name, const Shard& shard, std::vector<std::string>& obstacles);
  void make_plan(std::vector<std::string>& obstacles);
  void move_all(const Move& move, const std::function<void(const Progress&)>& on_progress);
  void move_group(const Move& group);
  std::uint64_t copy(const Move& group);
  void erase(const Running& shard, const HashSlots& slots);
  void publish(ShardMap next, const std::vector<std::string>& shards);
  void thaw(const Move& group);

  ShardControl& control_;
  std::uint64_t run_id_;
  ShardMap wanted_;
  ShardMap map_;
  std::map<std::string, Running> running_;
  std::vector<Move> plan_;
  Progress progress_;
  std::uint64_t group_keys_;
};

}  // namespace joinery::sharding
