// The keyspace's work that no client asks for. Each function does one slice.

#include "keyspace/keyspace.hpp"
#include "keyspace/prefetch.hpp"

namespace joinery::keyspace {
namespace {

constexpr Milliseconds kOthersKeysInterval = 1000;
constexpr std::size_t kMostMissedSamples = 256;
constexpr Milliseconds kRestWithNoVictim = 100;
constexpr std::size_t kUntidyAt = 4096;
constexpr std::size_t kCellsPerFold = 4;  // It takes about as long as merging so many.

}  // namespace

bool Keyspace::work() {
  bool has_more = pager_.work(now());
  const bool waits_for_pages =
      merging_ && !merging_->next_slice.is_over(pager_, merging_->reader, contents_.slice);
  if (merging_ && !waits_for_pages) go_on_merging();
  // The rest of a merge may well start a key's rebuilding again.
  if (!merging_ && !contents_.rebuilding.empty()) go_on_rebuilding(contents_.slice);
  if (dropper_) has_more |= go_on_dropping();
  if (now() >= next_look_at_others_keys_) look_at_others_keys_again();
  has_more |= flusher_.work(now());
  has_more |= work_on_slot_index();
  has_more |= contents_.trash.shed();
  page_out_.review(now());
  for (const auto& [db, name] : std::exchange(unrated_, {}))
    StoredKey(contents_, db, name).give_rating();
  if (eviction().evicts()) contents_.usage.review(now(), evictor_.candidates());
  if (lapse()) return true;
  if (std::exchange(is_size_awaited_, false)) ++contents_.releases;
  return has_more || (has_held_keys() && !waits_for_pages);
}

// They may have become this node's, and a peer's write can bring a key whose deadline is long past.
void Keyspace::look_at_others_keys_again() {
  next_look_at_others_keys_ = now() + kOthersKeysInterval;
  for (const auto& database : contents_.databases) database->passed_over.reset();
  while (contents_.awaiting_home.size() > 0) {
    const std::string tombstones = contents_.awaiting_home.take_oldest();
    for (DeltaReader reader(tombstones); !reader.done();) {
      const auto [db, name, place, state] = reader.next();
      contents_.graveyard.bury(db, name, place, state);
    }
  }
}

void Keyspace::go_on_rebuilding(std::size_t count) {
  const auto [db, name] = *contents_.rebuilding.begin();
  StoredKey(contents_, db, name).extend_remnant(count);
}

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
      StoredKey key(contents_, db, name);
      const bool was_live = key.is_live();
      key.lapse(due);
      if (!was_live || key.is_live()) continue;
      ++contents_.expired_keys;
      contents_.events.tell(kExpired, db, name);
      contents_.awaited.touch(token_of(db, name));
    }
    // So a key that comes with a deadline in the past is dormant from the start.
    database.lapsed_through =
        std::max(database.lapsed_through, {now() - 1, UINT64_MAX, UINT64_MAX});
  }
  return false;
}

bool Keyspace::expire(ExpiryDuty duty) {
  const Milliseconds horizon = std::min(duty.horizon, now());
  std::size_t count = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    Database& database = *contents_.databases[db];
    for (;;) {
      const auto soonest = database.passed_over
                               ? database.deadlines.upper_bound(*database.passed_over)
                               : database.deadlines.begin();
      if (soonest == database.deadlines.end() || soonest->deadline >= horizon) break;
      if (count == 0 && (is_merging() || pager_.has_partial_keys())) return false;
      if (count == 2 * contents_.slice) return true;
      if (count++ % kPrefetched == 0) prefetch_due(database, soonest);
      const std::string name(database.find(*soonest, contents_.context.writers).name());
      if (routes().expires(db, name, duty.takes_homeless)) {
        Key(contents_, batch_, pager_, now(), db, name).write_expiry();
      } else {
        database.passed_over = *soonest;
      }
    }
  }
  return false;
}

bool Keyspace::evict(std::size_t live_bytes, std::size_t deferring_bytes) {
  const auto is_spared = [this](Db db, std::string_view name) {
    if (routes().is_local(db, name)) return is_held(db, name);
    defers_until_ = now() + kRestWithNoVictim;
    return true;
  };
  const auto defers = [&] { return now() < defers_until_ && footprint().live <= deferring_bytes; };
  std::size_t count = 0;
  std::size_t misses = 0;
  while (count < contents_.slice && footprint().live > live_bytes && evictable_keys() > 0 &&
         !defers()) {
    const std::optional<Evictor::Victim> victim = evictor_.choose(is_spared);
    if (defers()) break;
    if (victim) {
      key(victim->db, victim->key).evict();
      contents_.events.tell(kEvicted, victim->db, victim->key);
      ++count;
    } else if (routes().empty() || has_held_keys()) {
      break;
    } else if (++misses == kMostMissedSamples) {
      if (count == 0) finds_no_victim_until_ = now() + kRestWithNoVictim;
      break;
    }
  }
  if (footprint().live <= live_bytes) contents_.usage.lateness().note_room();
  counts_.evicted += count;
  return count > 0;
}

void Keyspace::close_drafts() {
  for (const Drafts::Draft& lost : contents_.drafts.take_own_losses())
    batch_.add(lost.db, lost.key, {Kind::draft}, register_delta(0, lost.stamp, std::nullopt));
}

std::optional<std::uint64_t> Keyspace::mark_tombstones() {
  if (contents_.graveyard.size() == 0 && !sweeper_.has_later_tombstones() &&
      contents_.drafts.empty() && contents_.patched.empty())
    return std::nullopt;
  contents_.drafts.mark();
  contents_.patched.mark();
  return contents_.graveyard.mark();
}

bool Keyspace::tidy_tombstones() {
  Graveyard& graveyard = contents_.graveyard;
  if (graveyard.size() <= kUntidyAt) return false;
  if (const Statistics all = statistics();
      graveyard.size() <= 2 * (all.tombstones - all.paged_tombstones.pages))
    return false;
  const std::string oldest = graveyard.take_oldest();
  DeltaReader reader(oldest);
  for_each_prefetched(contents_, reader, SIZE_MAX, [&](const Delta& tombstone) {
    const auto& [db, name, place, state] = tombstone;
    if (StoredKey(contents_, db, name).still_has(place, state))
      graveyard.bury(db, name, place, state);
  });
  return true;
}

// Returns whether there was a key to look at.
bool Keyspace::fold_patches() {
  std::size_t count = 0;
  for (; count * kCellsPerFold < contents_.slice; ++count) {
    const auto patched = contents_.patched.take_marked();
    if (!patched) break;
    const auto& [db, name] = patched.key();
    if (StoredKey key(contents_, db, name); key.is_live() && !pager_.is_pinned(db, name))
      key.fold_patches(patched.mapped());
  }
  return count > 0;
}

bool Keyspace::forget(std::uint64_t mark) {
  finish_merging();
  sweeper_.allow_forgetting(mark);
  contents_.drafts.forget_marked();
  if (contents_.graveyard.oldest() >= mark) return fold_patches();
  const std::string tombstones = contents_.graveyard.take_oldest();
  DeltaReader reader(tombstones);
  for_each_prefetched(contents_, reader, SIZE_MAX, [&](const Delta& tombstone) {
    Key(contents_, batch_, pager_, now(), tombstone.db, tombstone.key)
        .forget(tombstone.place, tombstone.state);
  });
  return true;
}

}  // namespace joinery::keyspace
