#pragma once

#include "keyspace/awaited_keys.hpp"
#include "keyspace/edits/bit_patches.hpp"
#include "keyspace/edits/drafts.hpp"
#include "keyspace/events/events.hpp"
#include "keyspace/eviction/usage.hpp"
#include "keyspace/graveyard.hpp"
#include "keyspace/homes/routes.hpp"
#include "keyspace/key_list.hpp"
#include "keyspace/remnant.hpp"
#include "keyspace/slot_index.hpp"
#include "keyspace/trash.hpp"
#include "keyspace/watches.hpp"

#include <absl/container/btree_set.h>

#include <set>

namespace joinery::keyspace {

/// A key in the index of deadlines. Keys that share a deadline are in the order of its writing,
/// which is the same on every member and is mostly their order in memory.
struct Due {
  Milliseconds deadline;
  std::uint64_t written;
  Hash hash;

  friend auto operator<=>(const Due&, const Due&) = default;
};

/// The keys that a flush is going to delete. See `Flusher`.
struct Doomed {
  KeyList keys;
  Cursor cursor = 0;
  bool is_complete = false;
  Milliseconds wanted_at = 0;
};

/// The keys that a flush has deleted, and that have yet to become tombstones.
struct Flushed {
  Table keys;
  Stamp stamp;
  Level level;
  std::deque<std::string> deletions;
};

/// What a key takes for each place that it has in the index of deadlines.
inline constexpr std::size_t kBytesPerDue = 32;

struct Database {
  explicit Database(std::uint64_t hash_seed) : keys(hash_seed) {}
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// The record of a key in the index of deadlines.
  [[nodiscard]] Record find(const Due& due, const Writers& writers) const;

  SplitTable keys;
  /// Of the keys that have content. One is there twice if its expiry would leave it a deadline.
  absl::btree_multiset<Due> deadlines;

  /// The keys up to here in that index have *lapsed*: they are dormant unless a write outlives the
  /// deadline. Their expiry is written later, once no member can renew them.
  Due lapsed_through{-1, 0, 0};

  /// In that index, expiry has passed over the keys up to here, which are another member's to
  /// expire.
  std::optional<Due> passed_over;

  /// For a large key that a deletion or an expiry cuts through.
  std::map<std::string, Remnant, std::less<>> remnants;

  std::unique_ptr<Doomed> doomed;
  std::unique_ptr<Flushed> flushed;
  std::unique_ptr<SlotIndex> slot_index;  ///< Of the live keys.

  std::size_t expiring = 0;  ///< Live keys with a deadline that has not lapsed.
  std::size_t lapsed = 0;    ///< Keys with content whose deadline has lapsed.
  std::size_t collection_bytes = 0;
  std::size_t expiring_bytes = 0;    ///< Of live keys that have a deadline.
  std::size_t live_extra_bytes = 0;  ///< Of live keys: their live elements, and their deadlines.
  std::size_t tombstones = 0;
  std::size_t conflicts = 0;  ///< Keys with content of several kinds.
};

/// All that a keyspace stores. Only `StoredKey` changes the keys.
struct Contents {
  Context context;
  std::size_t slice;  ///< How many cells one step of background work takes on.
  std::array<std::unique_ptr<Database>, kDatabases> databases;
  Routes routes;
  std::uint64_t routes_time = 0;  ///< The clock, when they last changed.
  Graveyard graveyard;
  Graveyard awaiting_home;  ///< Tombstones with a deadline that only their home may clear.
  Trash trash;
  Drafts drafts;
  PatchedKeys patched;
  Watches watches;
  AwaitedKeys awaited;
  Events events;
  std::uint64_t expired_keys = 0;  ///< Since the start.
  Usage usage;

  std::set<std::pair<Db, std::string>> rebuilding;  ///< Keys whose remnant is not complete.
  std::uint64_t releases = 0;  ///< Goes up when something ends that a command may be waiting for.
};

}  // namespace joinery::keyspace
