// The keyspace's work that no client asks for. Each function does one slice.

#include "keyspace/keyspace.hpp"
#include "keyspace/prefetch.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kUntidyAt = 4096;

}  // namespace

bool Keyspace::work() {
  if (merging_) go_on_merging();
  // The rest of a merge may well start a key's rebuilding again.
  if (!merging_ && !contents_.rebuilding.empty()) go_on_rebuilding(contents_.slice);
  bool has_more = flusher_.work(now());
  has_more |= contents_.trash.shed();
  if (lapse()) return true;
  if (std::exchange(is_size_awaited_, false)) ++contents_.releases;
  return has_more || has_held_keys();
}

void Keyspace::go_on_rebuilding(std::size_t count) {
  const auto [db, name] = *contents_.rebuilding.begin();
  StoredKey(contents_, db, name).extend_remnant(count);
}

// Takes keys whose deadlines have passed out of the live table. Returns whether more are left.
bool Keyspace::lapse() {
  std::size_t count = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    Database& database = *contents_.databases[db];
    for (;; ++count) {
      const auto next = database.deadlines.upper_bound(database.lapsed_through);
      if (next == database.deadlines.end() || next->deadline >= now()) break;
      if (count == contents_.slice) return true;
      if (count % kPrefetched == 0) prefetch_due(database, next);
      const std::string name(database.find(*next, contents_.context.writers).name());
      const Due due = *next;  // Looking the key up can change the index.
      StoredKey(contents_, db, name).lapse(due);
    }
    // So a key that comes with a deadline in the past is dormant from the start.
    database.lapsed_through =
        std::max(database.lapsed_through, {now() - 1, UINT64_MAX, UINT64_MAX});
  }
  return false;
}

bool Keyspace::expire(Milliseconds horizon) {
  horizon = std::min(horizon, now());
  std::size_t count = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    const Database& database = *contents_.databases[db];
    while (!database.deadlines.empty() && database.deadlines.begin()->deadline < horizon) {
      if (count == 0 && is_merging()) return false;
      if (count == 2 * contents_.slice) return true;
      const auto soonest = database.deadlines.begin();
      if (count++ % kPrefetched == 0) prefetch_due(database, soonest);
      const std::string name(database.find(*soonest, contents_.context.writers).name());
      Key(contents_, batch_, now(), db, name).write_expiry();
    }
  }
  return false;
}

std::optional<std::uint64_t> Keyspace::mark_tombstones() {
  return contents_.graveyard.size() == 0 ? std::nullopt : std::optional(contents_.graveyard.mark());
}

bool Keyspace::tidy_tombstones() {
  Graveyard& graveyard = contents_.graveyard;
  if (graveyard.size() <= kUntidyAt || graveyard.size() <= 2 * statistics().tombstones)
    return false;
  const std::optional<std::string> oldest = graveyard.take_before(UINT64_MAX);
  if (!oldest) return false;
  DeltaReader reader(*oldest);
  for_each_prefetched(contents_, reader, SIZE_MAX, [&](const Delta& tombstone) {
    const auto& [db, name, place, state] = tombstone;
    if (StoredKey(contents_, db, name).still_has(place, state))
      graveyard.bury(db, name, place, state);
  });
  return true;
}

bool Keyspace::forget(std::uint64_t mark) {
  finish_merging();
  const std::optional<std::string> tombstones = contents_.graveyard.take_before(mark);
  if (!tombstones) return false;
  DeltaReader reader(*tombstones);
  for_each_prefetched(contents_, reader, SIZE_MAX, [&](const Delta& tombstone) {
    Key(contents_, batch_, now(), tombstone.db, tombstone.key)
        .forget(tombstone.place, tombstone.state);
  });
  return true;
}

}  // namespace joinery::keyspace
