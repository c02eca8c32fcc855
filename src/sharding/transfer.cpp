#include "sharding/transfer.hpp"

#include "rdb/input.hpp"
#include "rdb/restoration.hpp"

#include <fmt/core.h>

namespace joinery::sharding {
namespace {

constexpr std::size_t kKeysAtOnce = 2048;
constexpr std::size_t kBytesAtOnce = std::size_t{256} << 10U;

void require_version(LocalShard& shard, std::uint64_t version) {
  shard.refresh();
  if (shard.map().version == version) return;
  throw ShardError(
      fmt::format("its map is of version {}, not {}; is another joinery reshard running?",
                  shard.map().version, version));
}

bool is_to_write(const keyspace::Routes& routes, std::string_view key, bool is_lead) {
  using To = keyspace::Route::To;
  const keyspace::Routes::Entry* home = routes.of(0, key);
  if (home == nullptr) return is_lead;
  if (home->second.to != To::here && home->second.to != To::elsewhere)
    throw ShardError("a home of some of the keys is not serving");
  return home->second.to == To::here;
}

}  // namespace

// For each key: its name, its deadline or 0, and what `DUMP` gives.
Exported export_keys(LocalShard& shard, std::uint64_t version, SlotPosition from) {
  require_version(shard, version);
  keyspace::Keyspace& keys = shard.keys();
  const std::optional<Move>& move = shard.map().move;
  if (!move || move->from != shard.name()) throw ShardError("no slot is leaving it");
  for (const auto& home : keys.routes().all()) {
    if (!home.second.is_whole) throw ShardError("it is still fetching a home's keys");
  }
  Exported found;
  found.next = keys.visit_slots(move->slots, from, [&](std::string_view name) {
    if (keyspace::Key key = keys.key(0, name); key.exists()) {
      keyspace::append_sized(found.keys, name);
      keyspace::append_varint(found.keys, static_cast<std::uint64_t>(key.deadline().value_or(0)));
      keyspace::append_sized(found.keys, rdb::payload_of(key));
      ++found.count;
    }
    return found.count < kKeysAtOnce && found.keys.size() < kBytesAtOnce;
  });
  return found;
}

std::size_t import_keys(LocalShard& shard, std::uint64_t version, std::string_view keys,
                        bool is_lead) try {
  require_version(shard, version);
  std::size_t taken = 0;
  for (keyspace::ByteReader in(keys); !in.done();) {
    const std::string_view name = in.sized();
    const auto deadline = static_cast<keyspace::Milliseconds>(in.varint());
    const std::optional<rdb::Payload> payload = rdb::Payload::open(in.sized());
    if (shard.access(keyspace::hash_slot_of(name)) != Access::arriving)
      throw ShardError("a key is of a slot that is not arriving");
    if (!payload || deadline < 0) throw rdb::Damage("a key's value is damaged");
    if (!is_to_write(shard.keys().routes(), name, is_lead)) continue;
    const rdb::Restoration value(*payload, SIZE_MAX);
    if (!value.flaw().empty()) throw ShardError(value.flaw());
    keyspace::Key key = shard.keys().key(0, name);
    value.write_to(key, deadline == 0 ? std::nullopt : std::optional(deadline));
    ++taken;
  }
  return taken;
} catch (const rdb::Damage& damage) {
  throw ShardError(damage.what());
} catch (const DecodeError& error) {
  throw ShardError(error.what());
}

std::optional<SlotPosition> erase_keys(LocalShard& shard, std::uint64_t version,
                                       const HashSlots& slots, SlotPosition from, bool is_lead) {
  require_version(shard, version);
  if ((slots & shard.map().slots_of(shard.name())).any())
    throw ShardError("some of those slots are its own");
  keyspace::Keyspace& keys = shard.keys();
  std::vector<std::string> names;
  const std::optional<SlotPosition> next =
      keys.visit_slots(slots, from, [&](std::string_view name) {
        names.emplace_back(name);
        return names.size() < kKeysAtOnce;
      });
  for (const std::string& name : names) {
    if (is_to_write(keys.routes(), name, is_lead)) keys.key(0, name).erase();
  }
  return next;
}

}  // namespace joinery::sharding
