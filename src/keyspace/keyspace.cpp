// What clients do, and merging. background.cpp has the work that nobody asks for.

#include "keyspace/keyspace.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/prefetch.hpp"

namespace joinery::keyspace {
namespace {

// So many keys may have expired since the last turn that a client can still count them at once.
constexpr int kSlicesToCount = 8;

std::size_t bytes_of(const Database& database) {
  return database.keys.footprint() + database.collection_bytes +
         (database.flushed ? database.flushed->keys.footprint() : 0) +
         (database.deadlines.size() * kBytesPerDue);
}

LamportClock::TimeSource source_for(ClockMode mode, const Nanoseconds& now) {
  if (mode == ClockMode::logical) return {};
  return [&now] { return now; };
}

}  // namespace

Keyspace::Keyspace(const ReplicaId& writer, ClockMode mode, std::uint64_t seed, std::size_t slice)
    : mode_(mode),
      random_(seed),
      contents_{.context = {.clock = LamportClock(writer, source_for(mode, now_)),
                            .hash_seed = random_()},
                .slice = slice} {
  clear();
}

void Keyspace::write_as(const ReplicaId& writer) {
  const std::uint64_t time = clock().time();
  clock() = LamportClock(writer, source_for(mode_, now_));
  clock().observe({.time = time});
}

void Keyspace::clear() {
  batch_.take();
  merging_.reset();
  dropper_.reset();
  sweeper_.clear();
  page_out_.clear();
  pager_.clear();
  for (auto& database : contents_.databases) {
    database = std::make_unique<Database>(contents_.context.hash_seed);
  }
  contents_.graveyard = contents_.awaiting_home = {};
  set_routes({});
  contents_.drafts.clear();
  contents_.patched = {};
  contents_.rebuilding.clear();
  contents_.watches.touch_all();
  contents_.events.tell_all_changed();
  ++contents_.releases;
}

void Keyspace::prefetch(Db db, std::span<const std::string_view> names,
                        std::span<const std::string_view> elements) const {
  prefetch_keys(*contents_.databases[db], names, elements);
}

Cursor Keyspace::scan(Db db, Cursor from, std::size_t count,
                      absl::FunctionRef<void(std::string_view, Kind)> visit) {
  release_all();
  return contents_.databases[db]->keys.live().scan(from, count, [&](Record record) {
    if (const std::optional<Kind> kind = key(db, record.name()).kind()) visit(record.name(), *kind);
  });
}

std::optional<std::string> Keyspace::any_key(Db db) {
  if (size(db) == 0) return std::nullopt;
  return std::string(
      contents_.databases[db]->keys.live().any(random_, [](Record) { return true; }).name());
}

bool Keyspace::prepare_size() {
  for (int left = kSlicesToCount; left > 0; --left) {
    if (!lapse()) return !has_held_keys();
  }
  is_size_awaited_ = true;
  return false;
}

std::size_t Keyspace::size(Db db) {
  release_all();
  while (lapse()) continue;
  release_all();
  return contents_.databases[db]->keys.live().size();
}

std::size_t Keyspace::flush_bytes(Db db) {
  flusher_.begin(db);
  sweeper_.finish_flushing(db, now());
  return flusher_.bytes(db);
}

void Keyspace::flush(Db db) {
  while (merging_) go_on_merging();
  flush_bytes(db);
  flusher_.flush(db);
}

Statistics Keyspace::statistics(Db db) const {
  const Database& database = *contents_.databases[db];
  return {.keys = database.keys.live().size(),
          .expiring = database.expiring,
          .lapsed = database.lapsed,
          .tombstones = database.tombstones,
          .conflicts = database.conflicts,
          .bytes = bytes_of(database)};
}

Statistics Keyspace::statistics() const {
  Statistics all{.bytes = contents_.graveyard.bytes() + contents_.drafts.bytes()};
  for (Db db = 0; db < kDatabases; ++db) {
    Statistics one = statistics(db);
    if (db == kSystemDatabase) one.keys = one.expiring = 0;
    all = {all.keys + one.keys,           all.expiring + one.expiring,
           all.lapsed + one.lapsed,       all.tombstones + one.tombstones,
           all.conflicts + one.conflicts, all.bytes + one.bytes};
  }
  all.paged_expired = pager_.expired().size();
  all.paged_tombstones = pager_.tombstones().size();
  all.lapsed += all.paged_expired.pages;
  all.tombstones += all.paged_tombstones.pages;
  return all;
}

Footprint Keyspace::footprint() const {
  Footprint total{.all = contents_.graveyard.bytes() + contents_.drafts.bytes() +
                         contents_.patched.bytes()};
  for (const auto& database : contents_.databases) {
    total.all += bytes_of(*database);
    total.live += database->keys.live().footprint() + database->live_extra_bytes;
  }
  return total;
}

std::size_t Keyspace::evictable_bytes() const {
  if (!eviction().is_volatile) return eviction().evicts() ? footprint().live : 0;
  std::size_t bytes = 0;
  for (const auto& database : contents_.databases) bytes += database->expiring_bytes;
  return bytes;
}

void Keyspace::note_read(Db db, const Key& key, bool is_use) {
  if (!key.exists()) {
    ++counts_.misses;
    contents_.events.tell({EventClass::miss, "keymiss"}, db, key.name());
    return;
  }
  ++counts_.hits;
  const Record record = is_use && eviction().tracks_use() ? key.live_record() : Record();
  if (record && contents_.usage.note_use(record)) reads_.add(db, key.name());
  if (record && !record.rating() && unrated_.size() < kMaxUnrated)
    unrated_.emplace_back(db, key.name());
}

void Keyspace::merge_reads(std::string_view reads) {
  ReadList::for_each(reads, [&](Db db, std::string_view name) {
    const Table& live = contents_.databases[db]->keys.live();
    if (const Record record = live.find(live.hash(name), name)) contents_.usage.raise(record);
  });
}

void Keyspace::merge(std::string_view deltas, const KeyTest& is_void) {
  finish_merging();
  peer_events_.begin_list();
  for (DeltaReader reader(deltas); !reader.done();) {
    merge_slice(reader, is_void);
    if (between_slices_) between_slices_();
  }
}

void Keyspace::finish_loading() {
  std::optional<DeltaWriter> early = std::exchange(contents_.drafts.early, std::nullopt);
  if (early && !early->empty()) merge(early->take());
}

void Keyspace::begin_merge(Survey survey, KeyTest is_void) {
  invariant(survey.is_done(), "a list is read through before it is merged");
  finish_merging();
  peer_events_.begin_list();
  // The list counts as applied from now on, so every later write must be stamped after it.
  clock().observe({.time = survey.latest_time()});
  const DeltaReader reader(survey.deltas());
  merging_.emplace(Merging{std::move(survey), reader, std::move(is_void)});
}

void Keyspace::finish_merging() {
  while (merging_) go_on_merging();
  flusher_.finish_draining();
  while (dropper_) {
    if (!go_on_dropping()) pager_.wait();
  }
}

void Keyspace::merge_slice(DeltaReader& reader, const KeyTest& is_void) {
  for_each_prefetched(contents_, reader, contents_.slice, [&](const Delta& delta) {
    const bool closes_draft = delta.place.kind == Kind::draft && !delta.state.state().cell.exists();
    if (is_void && !closes_draft && is_void(delta.db, delta.key)) {
      ++voidings_;
      return;
    }
    if (pager_.is_in_use()) pager_.page_in(delta);
    if (contents_.events.are_wanted()) {
      merge_with_events(delta);
    } else {
      StoredKey(contents_, delta.db, delta.key).merge(delta.place, delta.state);
    }
  });
}

void Keyspace::merge_with_events(const Delta& delta) {
  const auto its_key = [&] { return Key(contents_, batch_, pager_, now(), delta.db, delta.key); };
  Key before = its_key();
  if (delta.place.is_own() && !delta.state.state().cell.is_blank()) before.note_expiry();
  peer_events_.look_before(delta, before);
  if (StoredKey(contents_, delta.db, delta.key).merge(delta.place, delta.state))
    peer_events_.tell_after(delta, its_key());
}

void Keyspace::go_on_merging() {
  merge_slice(merging_->reader, merging_->is_void);
  merging_->next_slice.reset();
  if (!merging_->reader.done()) return;
  merging_.reset();
  ++contents_.releases;
}

bool Keyspace::is_held(Db db, std::string_view name) const {
  return (merging_ && merging_->survey.touches(db, name)) ||
         (!contents_.rebuilding.empty() && contents_.rebuilding.contains({db, std::string(name)}));
}

void Keyspace::release(Db db, std::string_view name) {
  if (!is_held(db, name)) return;
  if (merging_ && merging_->survey.touches(db, name)) finish_merging();
  while (is_held(db, name)) StoredKey(contents_, db, name).extend_remnant(SIZE_MAX);
}

void Keyspace::release_all() {
  while (merging_) go_on_merging();
  while (!contents_.rebuilding.empty()) go_on_rebuilding(SIZE_MAX);
}

}  // namespace joinery::keyspace
