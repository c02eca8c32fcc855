#pragma once

#include "keyspace/collection.hpp"
#include "keyspace/graveyard.hpp"
#include "keyspace/watches.hpp"

#include <absl/container/btree_set.h>

namespace joinery::keyspace {

/// A key in the index of deadlines. Keys that share a deadline are in the order of its writing,
/// which is the same on every member and is mostly their order in memory.
struct Due {
  Milliseconds deadline;
  std::uint64_t written;
  Hash hash;

  friend auto operator<=>(const Due&, const Due&) = default;
};

struct Database {
  explicit Database(std::uint64_t hash_seed) : keys(hash_seed) {}
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() {
    keys.scan(0, SIZE_MAX, [](Record record) { delete record.collections(); });
  }

  Table keys;  ///< Tombstones too.
  absl::btree_multiset<Due> deadlines;
  std::size_t size = 0;  ///< Keys with content, expired or not.
  std::size_t collection_bytes = 0;
  std::size_t tombstones = 0;
  std::size_t conflicts = 0;  ///< Keys with content of several kinds.
};

/// All that a keyspace stores. Only `StoredKey` changes the keys.
struct Contents {
  Context context;
  std::array<std::unique_ptr<Database>, kDatabases> databases;
  Graveyard graveyard;
  Watches watches;
};

}  // namespace joinery::keyspace
