#include "sharding/shard_map.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <sstream>

namespace joinery::sharding {
namespace {

constexpr std::string_view kMapHeading = "joinery shards 1\n";
constexpr std::size_t kLongestQuote = 100;

std::string few_of(const HashSlots& slots) {
  const std::string all = slots_text(slots);
  return all.size() <= kLongestQuote ? all : all.substr(0, all.rfind(',', kLongestQuote)) + ",...";
}

void read_shard(std::istream& words, ShardMap& map) {
  std::string name;
  std::string slots;
  words >> name >> slots;
  Shard& shard = map.shards[name];
  shard.slots = read_slots(slots);
  for (std::string member; words >> member;)
    shard.members.insert(absl::StrSplit(member, absl::MaxSplits('=', 1)));
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> ranges_of(const HashSlots& slots) {
  std::vector<std::pair<std::size_t, std::size_t>> ranges;
  for (std::size_t slot = 0; slot < kHashSlots; ++slot) {
    if (!slots[slot]) continue;
    if (slot == 0 || !slots[slot - 1]) ranges.emplace_back(slot, slot);
    ranges.back().second = slot;
  }
  return ranges;
}

std::string slots_text(const HashSlots& slots) {
  std::vector<std::string> parts;
  for (const auto& [first, last] : ranges_of(slots))
    parts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ","));
}

HashSlots read_slots(std::string_view text) {
  HashSlots slots;
  if (text == "none") return slots;
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(text), ',', absl::SkipWhitespace());
  for (const std::string& part : parts) {
    const std::size_t dash = part.find('-');
    std::size_t first = 0;
    std::size_t last = 0;
    if (!absl::SimpleAtoi(part.substr(0, dash), &first) ||
        !absl::SimpleAtoi(part.substr(dash + 1), &last) || first > last || last >= kHashSlots) {
      throw ShardError(
          fmt::format("\"{}\" is not a slot from 0 to 16383, or a range such as 0-5460",
                      part.substr(0, kLongestQuote)));
    }
    for (std::size_t slot = first; slot <= last; ++slot) {
      if (slots[slot]) throw ShardError(fmt::format("slot {} is given twice", slot));
      slots.set(slot);
    }
  }
  return slots;
}

void ShardMap::check() const {
  if (shards.empty() || shards.size() > kMaxShards)
    throw ShardError(fmt::format("a map has 1 to {} shards, each under [shard.NAME]", kMaxShards));
  HashSlots taken;
  std::map<std::string, std::string> users;
  for (const auto& [name, shard] : shards) {
    if (shard.members.empty()) throw ShardError(fmt::format("shard {} has no members", name));
    for (const auto& [member, address] : shard.members) {
      const std::string user = fmt::format("{} of {}", member, name);
      if (const auto [other, is_new] = users.emplace(address, user); !is_new)
        throw ShardError(fmt::format("{} and {} are both at {}", other->second, user, address));
    }
    if ((taken & shard.slots).any()) {
      const auto other = std::ranges::find_if(shards, [&slots = shard.slots](const auto& each) {
        return (each.second.slots & slots).any();
      });
      throw ShardError(fmt::format("shards {} and {} both have slots {}", other->first, name,
                                   few_of(other->second.slots & shard.slots)));
    }
    taken |= shard.slots;
  }
  if (!taken.all()) throw ShardError("no shard has slots " + few_of(~taken));
  if (move && (!shards.contains(move->to) || move->from == move->to ||
               (move->slots & ~slots_of(move->from)).any()))
    throw ShardError("the map's move does not fit its shards");
}

void ShardMap::divide_evenly(const ShardMap& before) {
  std::map<std::string, std::size_t> lacking;
  HashSlots taken;
  for (std::size_t number = 0; auto& [name, shard] : shards) {
    std::size_t& left = lacking[name];
    left = (kHashSlots / shards.size()) + (number++ < kHashSlots % shards.size() ? 1 : 0);
    shard.slots = before.slots_of(name);
    for (std::size_t slot = 0; slot < kHashSlots; ++slot) {
      if (left == 0) shard.slots.reset(slot);
      if (shard.slots[slot]) --left;
    }
    taken |= shard.slots;
  }
  std::size_t slot = 0;
  for (auto& [name, left] : lacking) {
    for (; left > 0; --left, ++slot) {
      while (taken[slot]) ++slot;
      shards[name].slots.set(slot);
    }
  }
}

bool ShardMap::gives_slots() const {
  return std::ranges::any_of(shards, [](const auto& shard) { return shard.second.slots.any(); });
}

HashSlots ShardMap::slots_of(const std::string& shard) const {
  const auto found = shards.find(shard);
  return found == shards.end() ? HashSlots() : found->second.slots;
}

std::string ShardMap::text() const {
  std::string text = fmt::format("{}version {} {:x} {:x}\n", kMapHeading, version, lineage, author);
  for (const auto& [name, shard] : shards) {
    text += fmt::format("shard {} {}", name, slots_text(shard.slots));
    for (const auto& [member, address] : shard.members)
      text += fmt::format(" {}={}", member, address);
    text += '\n';
  }
  if (move) text += fmt::format("move {} {} {}\n", move->from, move->to, slots_text(move->slots));
  return text;
}

ShardMap ShardMap::read(std::string_view text) {
  if (!text.starts_with(kMapHeading) || text.size() > kMaxText)
    throw ShardError("that is not a shard map of format 1, of at most 4 MiB");
  ShardMap map;
  std::istringstream lines(std::string(text.substr(kMapHeading.size())));
  for (std::string line; map.shards.size() <= kMaxShards && std::getline(lines, line);) {
    std::istringstream words(line);
    std::string first;
    words >> first;
    if (first == "version") {
      words >> map.version >> std::hex >> map.lineage >> map.author;
    } else if (first == "shard") {
      read_shard(words, map);
    } else if (first == "move" && !map.move) {
      Move& move = map.move.emplace();
      words >> move.from >> move.to >> first;
      move.slots = read_slots(first);
    } else {
      throw ShardError("the shard map has an unknown line");
    }
  }
  map.check();
  return map;
}

}  // namespace joinery::sharding
