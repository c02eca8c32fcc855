#include "sharding/simulated_shards.hpp"

#include <fmt/core.h>

namespace joinery::sharding {
namespace {

constexpr std::size_t kSlotsInUse = 1200;  // So that a move takes two groups.
constexpr std::size_t kModelKeys = 24;

// "c" is for a counter, "s" for a set of as many members, and "d" for a key that is deleted once.
const std::vector<std::string>& model_keys() {
  static const auto kNames = [] {
    std::vector<std::string> names;
    for (int number = 0; names.size() < kModelKeys; ++number) {
      const std::string name = "csd"[names.size() % 3] + std::to_string(number);
      if (keyspace::hash_slot_of(name) < kSlotsInUse) names.push_back(name);
    }
    return names;
  }();
  return kNames;
}

void add_one(keyspace::Key key, std::int64_t number) {
  if (key.name().starts_with('s')) {
    key.put({keyspace::Kind::set, std::to_string(number)}, "");
  } else {
    key.add({}, keyspace::amount_of(keyspace::Kind::string, "1").value());
  }
}

}  // namespace

// The first has the slots that are in use, and s2 the rest.
ShardMap SimulatedShards::map_of(const std::vector<std::string>& shards) {
  ShardMap map;
  for (const std::string& name : shards)
    map.shards[name].members = {{"paris", name + ":1"}, {"tokyo", name + ":2"}};
  map.shards[shards[0]].slots = HashSlots().set() >> (kHashSlots - kSlotsInUse);
  map.shards["s2"].slots |= HashSlots().set() << kSlotsInUse;
  return map;
}

SimulatedShards::SimulatedShards(std::uint64_t seed) : random_(seed) {
  for (const char* shard : {"s1", "s2", "s3"}) {
    for (const char* site : {"paris", "tokyo"}) {
      simulator::Machine& machine = worlds_[shard].add({.name = site, .peers = {"paris", "tokyo"}});
      machine.skew = static_cast<keyspace::Milliseconds>(random_() % 2000);
      members_[{shard, site}] = {&worlds_[shard], &machine};
    }
  }
  recover();
  ShardMap first = map_of({"s1", "s2"});
  first.version = 1;
  for (auto& [name, member] : members_) member.shard->install(first);
  keyspace::Keyspace& keys = members_.at({"s1", "paris"}).machine->keyspace();
  for (const std::string& name : model_keys()) {
    model_[name] = {1,
                    keys.now() + 900'000'000 + static_cast<keyspace::Milliseconds>(model_.size())};
    add_one(keys.key(0, name), 1);
    keys.key(0, name).set_deadline(model_[name].deadline);
  }
  recover();
}

void SimulatedShards::recover() {
  for (auto& [name, member] : members_) {
    if (member.shard) continue;
    member.world->start(*member.machine);
    member.shard =
        std::make_unique<LocalShard>(member.machine->keyspace(), name.first, [] { return 0; });
  }
  for (auto& [name, world] : worlds_) {
    for (int round = 0; round < 12; ++round) world.run_smoothly(500);
  }
  for (auto& [name, member] : members_) member.shard->refresh();
}

SimulatedShards::Member& SimulatedShards::any_member() {
  return std::next(members_.begin(), static_cast<std::ptrdiff_t>(random_() % members_.size()))
      ->second;
}

void SimulatedShards::make_durable(Member& member) {
  member.world->turn(*member.machine);
  member.machine->sync();
}

// A client may come to any member, and writes if that lets it.
void SimulatedShards::write_as_client() {
  Member& member = any_member();
  const std::string& name = model_keys()[random_() % kModelKeys];
  Expected& expected = model_.at(name);
  if (!member.shard || !member.machine->is_ready()) return;
  member.shard->refresh();
  if (member.shard->access(keyspace::hash_slot_of(name)) != Access::full) return;
  keyspace::Key key = member.machine->keyspace().key(0, name);
  if (!name.starts_with('d')) {
    add_one(std::move(key), ++expected.sum.value());
  } else if (expected.sum && random_() % 4 == 0) {
    key.erase();
    expected.sum.reset();
  }
  make_durable(member);
}

void SimulatedShards::pass_time() {
  for (int left = 12; left > 0; --left) write_as_client();
  for (auto& [name, world] : worlds_) random_() % 8 == 0 ? world.run_smoothly(1) : world.advance(1);
  Member& teller = any_member();
  Member& hearer = any_member();
  if (teller.shard && hearer.shard) {
    make_durable(teller);
    hearer.shard->learn(teller.shard->map());
    if (!hearer.shard->is_stored() && hearer.machine->is_ready()) hearer.shard->store();
  }
  if (stragglers.empty() || random_() % 16 != 0) return;
  try {
    stragglers.back()();
  } catch (const ShardError&) {  // NOLINT(*-empty-catch): nobody waits for its reply
  }
  stragglers.pop_back();
}

void SimulatedShards::step(const ShardMember& target, absl::FunctionRef<void(Member&)> work) {
  pass_time();
  if (between_steps) between_steps();
  Member& member = member_at(target);
  const auto meet = [&, number = steps++](Mishap killed, Mishap crash) {
    if (mishap == std::pair(number, killed)) throw Killed();
    if (mishap == std::pair(number, crash) && member.shard) {
      member.shard.reset();
      member.world->crash(*member.machine);
    }
    if (!member.shard) throw ShardError(target.label() + " is down");
  };
  meet(Mishap::killed_before, Mishap::crash_before);
  work(member);
  if (random_() % 2 == 0) make_durable(member);
  meet(Mishap::killed_after, Mishap::crash_after);
  make_durable(member);
}

SimulatedShards::Description SimulatedShards::describe(const ShardMember& member) {
  Description found{.roster = {"paris", "tokyo"}, .distance = static_cast<double>(random_() % 100)};
  step(member, [&](Member& at) {
    at.shard->refresh();
    found.map = at.shard->map();
  });
  return found;
}

void SimulatedShards::install(const ShardMembers& members, const ShardMap& map) {
  std::optional<ShardError> failure;
  for (const ShardMember& member : members) {
    if (fault == Fault::freezing_every_site && member.name == "tokyo" && map.move) continue;
    try {
      step(member, [&](Member& at) { at.shard->install(map); });
    } catch (const ShardError& error) {
      failure = error;
    }
  }
  if (failure) throw ShardError(*failure);
}

void SimulatedShards::settle(const ShardMembers& from, const ShardMembers& at) {
  if (fault == Fault::settling) return;
  replication::VersionVector wanted;
  for (const ShardMember& member : from) {
    step(member, [&](Member& it) {
      make_durable(it);
      replication::join(wanted, it.machine->ledger().applied());
    });
  }
  for (const ShardMember& member : at) {
    step(member, [&](Member& it) {
      for (int left = 100; !replication::covers(it.machine->ledger().applied(), wanted); --left) {
        if (left == 0) throw ShardError("TIMEOUT");
        it.world->run_smoothly(20);
      }
    });
  }
}

std::vector<std::uint64_t> SimulatedShards::count_keys(const ShardMember& member) {
  std::vector<std::uint64_t> counts(kHashSlots);
  step(member, [&](Member& at) {
    for (std::size_t slot = 0; slot < kSlotsInUse; ++slot)
      counts[slot] = at.machine->keyspace().rough_slot_size(slot);
  });
  return counts;
}

Exported SimulatedShards::export_keys(const ShardMember& member, std::uint64_t version,
                                      SlotPosition from) {
  Exported some;
  step(member, [&](Member& at) { some = sharding::export_keys(*at.shard, version, from); });
  return some;
}

std::size_t SimulatedShards::import_keys(const ShardMember& member, std::uint64_t version,
                                         std::string_view keys, bool is_lead) try {
  std::size_t taken = 0;
  step(member,
       [&](Member& at) { taken = sharding::import_keys(*at.shard, version, keys, is_lead); });
  return taken;
} catch (const Killed&) {
  stragglers.emplace_back([=, &at = member_at(member), bytes = std::string(keys)] {
    if (at.shard) sharding::import_keys(*at.shard, version, bytes, is_lead);
  });
  throw;
}

std::optional<SlotPosition> SimulatedShards::erase_keys(const ShardMember& member,
                                                        std::uint64_t version,
                                                        const HashSlots& slots, SlotPosition from,
                                                        bool is_lead) {
  std::optional<SlotPosition> next;
  step(member, [&](Member& at) {
    const bool clears_target = at.shard->map().move.has_value();
    if (fault != Fault::erasing || !clears_target)
      next = sharding::erase_keys(*at.shard, version, slots, from, is_lead);
  });
  return next;
}

std::string SimulatedShards::audit_key(const std::string& name, const Expected& expected,
                                       keyspace::Keyspace& keys, bool is_owner) {
  const keyspace::Key key = keys.key(0, name);
  if (!is_owner || !expected.sum) return key.exists() ? "should be gone" : "";
  const std::string found = name.starts_with('s')
                                ? std::to_string(key.elements(keyspace::Kind::set).size())
                                : std::string(key.text().view());
  if (found != std::to_string(*expected.sum))
    return "reads " + found + ", not " + std::to_string(*expected.sum);
  return key.deadline() == expected.deadline ? "" : "has lost its deadline";
}

std::string SimulatedShards::audit(const ShardMap& map) {
  recover();
  for (auto& [place, member] : members_) {
    if (member.shard->map().shards != map.shards || member.shard->map().move)
      return place.first + " has another map";
    for (const auto& [name, expected] : model_) {
      const std::string flaw = audit_key(name, expected, member.machine->keyspace(),
                                         map.slots_of(place.first)[keyspace::hash_slot_of(name)]);
      if (!flaw.empty())
        return fmt::format("at {} of {}, {} {}", place.second, place.first, name, flaw);
    }
  }
  return "";
}

}  // namespace joinery::sharding
