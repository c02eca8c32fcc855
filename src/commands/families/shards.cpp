// CRDT.SHARD, which the other shards and `joinery reshard` send.

#include "commands/pubsub/channels.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"
#include "sharding/transfer.hpp"

#include <absl/strings/str_split.h>

namespace joinery::commands {
namespace {

using sharding::SlotPosition;

template <void (*Run)(Call&, Shards&)>
void with_shards(Call& call) try {
  Run(call, shards_of(call));
} catch (const sharding::ShardError& error) {
  throw Error(std::string("ERR ") + error.what());
}

// HELLO checksum [shard=member,... host...]
void greet_shard(Call& call, Shards& shards) {
  if (call.size() > 4) {
    const Words hosts = call.words.subspan(4);
    require(hosts.size() <= sharding::Guide::kMaxHosts && call[3].size() <= 65'536 &&
                std::ranges::all_of(hosts, [](std::string_view host) { return host.size() <= 64; }),
            kSyntaxError);
    const sharding::Directions directions =
        absl::StrSplit(std::string(call[3]), absl::ByAnyChar(",="));
    shards.guide.hear_of_visitors({hosts.begin(), hosts.end()}, directions, call.keyspace.now());
  }
  call.reply.bulk(shards.greeting(call[2]));
}

void pass_on_message(Call& call, Shards& /*shards*/) {
  call.reply.integer(call.host.channels().publish(TopicType::channel, call[2], call[3]));
}

// A member that has joined since the reshard began would go on taking writes.
void require_all_listed(const Call& call, const sharding::Shard& shard) {
  for (const Facts& peer : call.host.cluster().peers()) {
    const auto& name = std::get<std::string>(peer.front().second);
    if (!shard.members.contains(name))
      throw Error("ERR " + name + " has joined this shard; add it to the map");
  }
}

void install_map(Call& call, Shards& shards) {
  const sharding::ShardMap map = sharding::ShardMap::read(call[2]);
  require(shards.local.map().version > 0, "ERR this member has no map yet");
  if (map.move && (map.move->from == shards.local.name() || map.move->to == shards.local.name()))
    require_all_listed(call, map.shards.at(shards.local.name()));
  shards.local.install(map);
  shards.review();
  call.reply.ok();
}

void count_slots(Call& call, Shards& /*shards*/) {
  call.reply.array(keyspace::kHashSlots);
  for (std::size_t slot = 0; slot < keyspace::kHashSlots; ++slot)
    call.reply.integer(call.keyspace.rough_slot_size(slot));
}

std::uint64_t version_from(const Call& call) { return call.at_least(1, 2, kNotAnInteger); }

SlotPosition position_from(const Call& call, std::size_t at) {
  return {call.at_least(0, at, kNotAnInteger), static_cast<keyspace::Hash>(call.integer(at + 1))};
}

void reply_position(Reply& reply, std::optional<SlotPosition> position) {
  reply.array(position ? 2 : 0);
  if (!position) return;
  reply.integer(position->slot);
  reply.integer(position->hash);
}

// EXPORT version slot hash
void export_slots(Call& call, Shards& shards) {
  const sharding::Exported some =
      sharding::export_keys(shards.local, version_from(call), position_from(call, 3));
  call.reply.array(3);
  call.reply.bulk(some.keys);
  call.reply.integer(some.count);
  reply_position(call.reply, some.next);
}

// IMPORT version lead keys
void import_slots(Call& call, Shards& shards) {
  call.reply.integer(
      sharding::import_keys(shards.local, version_from(call), call[4], call.integer(3) != 0));
}

// ERASE version lead slots slot hash
void erase_slots(Call& call, Shards& shards) {
  reply_position(call.reply, sharding::erase_keys(shards.local, version_from(call),
                                                  sharding::read_slots(call[4]),
                                                  position_from(call, 5), call.integer(3) != 0));
}

bool prepare_move(const Preparation& step) { return step.keyspace.prepare_slots(); }

}  // namespace

Family shard_commands() {
  constexpr unsigned kApart = kAdmin | kNoTransaction;
  constexpr unsigned kMoves = kApart | kEveryDatabase;
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.shard", -2, list_subcommands},
      {"crdt.shard|count", 2, with_shards<count_slots>, kMoves | kReads, {}, prepare_move},
      {"crdt.shard|erase", 7, with_shards<erase_slots>, kMoves | kSyncs, {}, prepare_move},
      {"crdt.shard|export", 5, with_shards<export_slots>, kMoves | kReads, {}, prepare_move},
      // A map must be durable here before anyone else has it.
      {"crdt.shard|hello", -3, with_shards<greet_shard>, kApart | kSyncs},
      {"crdt.shard|help", 2, list_subcommands},
      {"crdt.shard|import", 5, with_shards<import_slots>, kMoves | kGrows | kSyncs},
      {"crdt.shard|install", 3, with_shards<install_map>, kApart | kSyncs | kLevelTwo},
      {"crdt.shard|publish", 4, with_shards<pass_on_message>, kApart},
  });
  return {kCommands};
}

}  // namespace joinery::commands
