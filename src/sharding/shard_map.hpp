#pragma once

#include "keyspace/hash_slots.hpp"

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace joinery::sharding {

using keyspace::HashSlots;
using keyspace::kHashSlots;

/// What was asked for cannot be done. The text says why.
class ShardError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Shard {
  std::map<std::string, std::string> members;  ///< By site, the address for clients.
  HashSlots slots;

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// Slots that take no writes, while their keys are copied. Until that ends they are `from`'s.
struct Move {
  std::string from;
  std::string to;
  HashSlots slots;

  friend bool operator==(const Move&, const Move&) = default;
};

/// Which shard has which slots. Of two maps, the one with the greater version holds.
struct ShardMap {
  static constexpr std::size_t kMaxShards = 256;
  static constexpr std::size_t kMaxText = std::size_t{4} << 20U;

  std::uint64_t version = 0;  ///< 0 for one from a file, which the shards have yet to agree on.

  /// The checksum of the cluster's first map. Maps of different lineages say nothing of each other.
  std::uint64_t lineage = 0;
  /// The run of `joinery reshard` that made it, so that no two runs make the same.
  std::uint64_t author = 0;

  std::map<std::string, Shard> shards;
  std::optional<Move> move;

  /// Throws `ShardError` unless each slot has just one shard, and each member an address of its
  /// own.
  void check() const;

  /// Gives each shard an even share of the slots, and leaves it as many as it can of those that it
  /// has in `before`.
  void divide_evenly(const ShardMap& before);

  [[nodiscard]] bool gives_slots() const;

  /// None, for one that it does not name.
  [[nodiscard]] HashSlots slots_of(const std::string& shard) const;

  /// As it is stored and sent. `read` checks it too.
  [[nodiscard]] std::string text() const;
  static ShardMap read(std::string_view text);

  friend bool operator==(const ShardMap&, const ShardMap&) = default;
};

/// The first and the last of each run.
std::vector<std::pair<std::size_t, std::size_t>> ranges_of(const HashSlots& slots);

/// Such as "0-99,500", or "none". Reading throws `ShardError`, also for a slot that is given twice.
std::string slots_text(const HashSlots& slots);
HashSlots read_slots(std::string_view text);

}  // namespace joinery::sharding
