#include "sharding/resharding.hpp"

#include <fmt/format.h>

namespace joinery::sharding {
namespace {

// A group grows or shrinks until copying it takes about this long.
constexpr double kCopySeconds = 0.15;
constexpr std::uint64_t kFewestGroupKeys = 200;
constexpr std::uint64_t kFirstGroupKeys = 2000;
constexpr std::uint64_t kMostGroupKeys = 50'000;
constexpr std::size_t kMostGroupSlots = 1024;

// A prefix with a whole hash tag is all in one slot.
bool may_cover(const std::string& prefix, const HashSlots& slots) {
  return keyspace::hash_tag_of(prefix).empty() || slots[keyspace::hash_slot_of(prefix)];
}

std::vector<std::string> names_in(const auto& map) {
  std::vector<std::string> names;
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

}  // namespace

Resharding::Resharding(ShardControl& control, ShardMap wanted, std::uint64_t run_id)
    : control_(control), run_id_(run_id), wanted_(std::move(wanted)), group_keys_(kFirstGroupKeys) {
  std::vector<std::string> obstacles;
  for (const auto& [name, shard] : wanted_.shards) look_at(name, shard, obstacles);
  for (const auto& [name, shard] : ShardMap(map_).shards) {
    if (!running_.contains(name)) look_at(name, shard, obstacles);
  }
  if (obstacles.empty()) make_plan(obstacles);
  if (!obstacles.empty()) throw ShardError(fmt::to_string(fmt::join(obstacles, "\n")));
}

void Resharding::look_at(const std::string& name, const Shard& shard,
                         std::vector<std::string>& obstacles) {
  Running& running = running_[name];
  const std::vector<std::string> listed = names_in(shard.members);
  std::multimap<double, ShardMember> by_distance;
  for (const auto& [site, address] : shard.members) {
    const ShardMember member{name, site, address};
    try {
      ShardControl::Description found = control_.describe(member);
      if (!std::ranges::equal(found.roster, listed)) {
        throw ShardError(fmt::format("its shard's members are {}, and the map has {}",
                                     fmt::join(found.roster, ", "), fmt::join(listed, ", ")));
      }
      if (map_.version > 0 && found.map.lineage != map_.lineage) {
        throw ShardError(
            "it is of a separate cluster. A new shard has to start with an empty folder, and a map "
            "that names the running shards");
      }
      if (found.map.version > map_.version) map_ = std::move(found.map);
      running.homes = std::move(found.homes);
      by_distance.emplace(found.distance, member);
    } catch (const std::runtime_error& failure) {
      obstacles.push_back(fmt::format("{}: {}", member.label(), failure.what()));
    }
  }
  for (const auto& entry : by_distance) running.members.push_back(entry.second);
}

void Resharding::make_plan(std::vector<std::string>& obstacles) {
  if (!wanted_.gives_slots()) wanted_.divide_evenly(map_);
  wanted_.check();
  for (const auto& [from, source] : map_.shards) {
    for (const auto& [to, target] : wanted_.shards) {
      const Move move{from, to, source.slots & target.slots};
      if (from == to || move.slots.none()) continue;
      plan_.push_back(move);
      for (const std::string& prefix : running_.at(from).homes) {
        if (!may_cover(prefix, move.slots) || std::ranges::count(running_.at(to).homes, prefix) > 0)
          continue;
        obstacles.push_back(
            fmt::format("the prefix \"{}\" has a home in {}, and some of its keys would move to "
                        "{}; give it one there first, with CRDT.HOME SET",
                        prefix, from, to));
      }
    }
  }
}

Resharding::Progress Resharding::run(const std::function<void(const Progress&)>& on_progress) {
  // This ends any move that an earlier run has left, and shuts that run's requests out.
  ShardMap next{.shards = map_.shards};
  for (const auto& [name, shard] : wanted_.shards) next.shards[name].members = shard.members;
  next.check();
  publish(next, names_in(running_));

  for (const Move& move : plan_) move_all(move, on_progress);

  publish(map_, names_in(running_));
  for (const auto& [name, shard] : running_) {
    control_.settle(shard.members, shard.writers());
    erase(shard, ~map_.slots_of(name));
    control_.settle(shard.writers(), shard.members);
  }
  publish(wanted_, names_in(running_));
  return progress_;
}

void Resharding::move_all(const Move& move,
                          const std::function<void(const Progress&)>& on_progress) {
  const Running& source = running_.at(move.from);
  const Running& target = running_.at(move.to);
  if (map_.slots_of(move.to).none())
    control_.copy_libraries(source.members.front(), target.members.front());
  // Counting readies each writer for the move. Only the last counts, the source's, are kept.
  std::vector<std::uint64_t> sizes;
  for (const Running* shard : {&target, &source}) {
    for (const ShardMember& member : shard->writers()) sizes = control_.count_keys(member);
  }
  for (std::size_t slot = 0; slot < kHashSlots;) {
    Move group{move.from, move.to};
    std::uint64_t keys = 0;
    for (std::size_t count = 0; slot < kHashSlots && count < kMostGroupSlots; ++slot) {
      if (!move.slots[slot]) continue;
      if (keys += sizes.at(slot); count > 0 && keys > group_keys_) break;
      group.slots.set(slot);
      ++count;
    }
    if (group.slots.none()) break;
    move_group(group);
    on_progress(progress_);
  }
}

void Resharding::move_group(const Move& group) {
  const Running& source = running_.at(group.from);
  const Running& target = running_.at(group.to);
  // So that little is left to wait for once the writes have stopped.
  control_.settle(source.members, {source.members.front()});
  control_.settle(target.members, target.members);

  const double began = control_.seconds();
  ShardMap next = map_;
  next.move = group;
  try {
    publish(next, {group.from, group.to});
    progress_.keys += copy(group);
    next.move.reset();
    next.shards.at(group.from).slots &= ~group.slots;
    next.shards.at(group.to).slots |= group.slots;
    publish(next, {group.from, group.to});
  } catch (const std::runtime_error&) {
    thaw(group);
    throw;
  }
  progress_.longest_pause = std::max(progress_.longest_pause, control_.seconds() - began);
  progress_.slots += group.slots.count();
  erase(source, group.slots);
}

std::uint64_t Resharding::copy(const Move& group) {
  const Running& source = running_.at(group.from);
  const Running& target = running_.at(group.to);
  control_.settle(source.members, source.writers());
  erase(target, group.slots);

  const double began = control_.seconds();
  std::uint64_t keys = 0;
  for (std::optional<SlotPosition> from = SlotPosition(); from;) {
    const Exported some = control_.export_keys(source.members.front(), map_.version, *from);
    std::size_t taken = 0;
    for (const ShardMember& member : target.writers()) {
      taken += control_.import_keys(member, map_.version, some.keys,
                                    member.name == target.members.front().name);
    }
    if (taken != some.count) throw ShardError("the homes of " + group.to + " have changed");
    keys += some.count;
    from = some.next;
  }
  const double rate = static_cast<double>(keys) / std::max(control_.seconds() - began, 1e-3);
  if (keys >= kFewestGroupKeys) {
    group_keys_ = std::clamp(static_cast<std::uint64_t>(rate * kCopySeconds), kFewestGroupKeys,
                             std::min(2 * group_keys_, kMostGroupKeys));
  }
  control_.settle(target.writers(), target.members);
  return keys;
}

void Resharding::erase(const Running& shard, const HashSlots& slots) {
  for (const ShardMember& member : shard.writers()) {
    for (std::optional<SlotPosition> from = SlotPosition(); from;) {
      from = control_.erase_keys(member, map_.version, slots, *from,
                                 member.name == shard.members.front().name);
    }
  }
}

// The other shards learn it over their links.
void Resharding::publish(ShardMap next, const std::vector<std::string>& shards) {
  next.version = map_.version + 1;
  next.lineage = map_.lineage;
  next.author = run_id_;
  const ShardMembers& first_shard = running_.at(map_.shards.begin()->first).members;
  control_.install({std::ranges::min(first_shard, {}, &ShardMember::name)}, next);
  map_ = std::move(next);
  ShardMembers members;
  for (const std::string& shard : shards)
    std::ranges::copy(running_.at(shard).members, std::back_inserter(members));
  control_.install(members, map_);
}

// If the first member has taken the switch after all, it refuses this.
void Resharding::thaw(const Move& group) try {
  if (map_.move) publish({.shards = map_.shards}, {group.from, group.to});
} catch (const std::runtime_error&) {  // NOLINT(*-empty-catch): the first failure is told
}

}  // namespace joinery::sharding
