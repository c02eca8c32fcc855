// MEMORY and OBJECT.

#include "commands/numbers.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

// It is exact, so SAMPLES changes nothing.
void measure_key(Call& call) {
  for (std::size_t at = 3; at < call.size(); at += 2) {
    require(call.is_option(at, "samples") && call.integer(at + 1) >= 0, kSyntaxError);
  }
  const Key key = call.key(2);
  key.exists() ? call.reply.integer(key.footprint()) : call.reply.null();
}

std::map<std::string, std::string> memory_fields(const Call& call) {
  const std::vector<Section> sections = call.host.info();
  const Fields& fields = std::ranges::find(sections, "Memory", &Section::title)->fields;
  return {fields.begin(), fields.end()};
}

void list_memory(Call& call) {
  constexpr auto kFromInfo = std::to_array<std::pair<const char*, const char*>>(
      {{"peak.allocated", "used_memory_peak"},
       {"total.allocated", "used_memory"},
       {"clients.normal", "mem_clients_normal"},
       {"dataset.bytes", "used_memory_live"},
       {"dormant.bytes", "used_memory_dormant"},
       {"fragmentation.bytes", "mem_fragmentation_bytes"}});
  const auto fields = memory_fields(call);
  const std::size_t keys = call.keyspace.statistics().keys;
  Reply& reply = call.reply;
  reply.map(kFromInfo.size() + 3);
  for (const auto& [name, field] : kFromInfo) {
    reply.bulk(name);
    reply.integer(std::stoll(fields.at(field)));
  }
  reply.bulk("keys.count");
  reply.integer(keys);
  reply.bulk("keys.bytes-per-key");
  reply.integer(keys == 0 ? 0 : call.keyspace.footprint().live / keys);
  reply.bulk("fragmentation");
  reply.decimal(fields.at("mem_fragmentation_ratio"));
}

void explain_memory(Call& call) {
  const auto fields = memory_fields(call);
  call.reply.verbatim(
      fmt::format("Live keys take {} bytes. Tombstones and expired keys take {}; those go once "
                  "every member has caught up. "
                  "Clients' buffers take {}, and the whole process {}.\n",
                  fields.at("used_memory_live"), fields.at("used_memory_dormant"),
                  fields.at("mem_clients_normal"), fields.at("used_memory_rss")));
}

// Redis's name for its own general form of that type. Joinery has no others.
void name_encoding(const Call& call, const Key& key) {
  switch (*key.kind()) {
    case Kind::string:
      call.reply.bulk(key.text_size() <= 20 && to_integer(key.text().view()) ? "int" : "raw");
      break;
    case Kind::list:
      call.reply.bulk("quicklist");
      break;
    case Kind::zset:
      call.reply.bulk("skiplist");
      break;
    case Kind::stream:
      call.reply.bulk("stream");
      break;
    default:
      call.reply.bulk("hashtable");
  }
}

void give_frequency(const Call& call, const Key& key) {
  require(
      call.keyspace.eviction().order == keyspace::EvictionPolicy::Order::lfu,
      "ERR An LFU maxmemory policy is not selected, access frequency not tracked. Please note that "
      "when switching between policies at runtime LRU and LFU data will take some time to adjust.");
  call.reply.integer(call.keyspace.frequency_of(key));
}

void refuse_idle_time(const Call& /*call*/, const Key& /*key*/) {
  throw Error("ERR Joinery keeps the order in which keys were used, and not the time");
}

void count_references(const Call& call, const Key& /*key*/) { call.reply.integer(1); }

template <void (*Tell)(const Call&, const Key&)>
void of_object(Call& call) {
  const Key key = call.key(2);
  key.exists() ? Tell(call, key) : call.reply.null();
}

}  // namespace

Family memory_commands() {
  constexpr Keys kKey = key_at(2, kRO);
  constexpr auto kKeyspace = Category::keyspace;
  static constexpr auto kCommands = std::to_array<Command>({
      {"memory", -2, list_subcommands},
      {"memory|doctor", 2, explain_memory, kAfterLoading},
      {"memory|help", 2, list_subcommands},
      {"memory|stats", 2, list_memory, kAfterLoading},
      {"memory|usage", -3, measure_key, kPeeks, kKey},
      {"object", -2, list_subcommands},
      {"object|encoding", 3, of_object<name_encoding>, kPeeks, kKey, nullptr, kKeyspace},
      {"object|freq", 3, of_object<give_frequency>, kPeeks, kKey, nullptr, kKeyspace},
      {"object|help", 2, list_subcommands, 0, {}, nullptr, kKeyspace},
      {"object|idletime", 3, of_object<refuse_idle_time>, kPeeks, kKey, nullptr, kKeyspace},
      {"object|refcount", 3, of_object<count_references>, kPeeks, kKey, nullptr, kKeyspace},
  });
  return {kCommands};
}

}  // namespace joinery::commands
