#include "keyspace/keyspace.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kPrefetched = 16;
constexpr std::size_t kUntidyAt = 4096;
constexpr std::size_t kExpiredAtOnce = 512;
constexpr std::size_t kBytesPerDeadline = 32;

using Hashes = boost::container::small_vector<Hash, kPrefetched>;

void prefetch_records(const Table& keys, const Hashes& hashes) {
  for (const Hash hash : hashes) keys.prefetch_place(hash);
  for (const Hash hash : hashes) keys.prefetch_record(hash);
}

void prefetch_soonest(const Database& database) {
  Hashes hashes;
  for (const Due& due : database.deadlines) {
    if (hashes.size() == kPrefetched) break;
    hashes.push_back(due.hash);
  }
  prefetch_records(database.keys, hashes);
}

LamportClock::TimeSource source_for(ClockMode mode, const Nanoseconds& now) {
  if (mode == ClockMode::logical) return {};
  return [&now] { return now; };
}

bool has_content(Record record) {
  return record.exists() || first_with_elements(record.collections()) != nullptr;
}

}  // namespace

Keyspace::Keyspace(const ReplicaId& writer, ClockMode mode, std::uint64_t seed)
    : mode_(mode),
      random_(seed),
      contents_{.context = {.clock = LamportClock(writer, source_for(mode, now_)),
                            .hash_seed = random_()}} {
  clear();
}

void Keyspace::write_as(const ReplicaId& writer) {
  const std::uint64_t time = clock().time();
  clock() = LamportClock(writer, source_for(mode_, now_));
  clock().observe({.time = time});
}

void Keyspace::clear() {
  batch_.take();
  for (auto& database : contents_.databases) {
    database = std::make_unique<Database>(contents_.context.hash_seed);
  }
  contents_.graveyard = {};
  contents_.watches.touch_all();
}

void Keyspace::prefetch(Db db, std::span<const std::string_view> names,
                        std::span<const std::string_view> elements) const {
  const Table& keys = contents_.databases[db]->keys;
  Hashes hashes;
  for (const std::string_view name : names) hashes.push_back(keys.hash(name));
  prefetch_records(keys, hashes);

  boost::container::small_vector<std::pair<const Table*, Hash>, kPrefetched> places;
  for (std::size_t at = 0; at < elements.size(); ++at) {
    const Record record = elements[at].empty() ? Record() : keys.find(hashes[at], names[at]);
    const Collection* collection = record ? record.collections() : nullptr;
    const Table* table = collection == nullptr ? nullptr : collection->table();
    if (table != nullptr)
      table->prefetch_place(places.emplace_back(table, table->hash(elements[at])).second);
  }
  for (const auto& [table, hash] : places) table->prefetch_record(hash);
}

std::optional<Kind> Keyspace::kind_of(Db db, Record record) {
  return key(db, record.name()).kind();
}

Cursor Keyspace::scan(Db db, Cursor from, std::size_t count,
                      absl::FunctionRef<void(std::string_view, Kind)> visit) {
  return contents_.databases[db]->keys.scan(from, count, [&](Record record) {
    if (const std::optional<Kind> kind = kind_of(db, record)) visit(record.name(), *kind);
  });
}

std::optional<std::string> Keyspace::any_key(Db db) {
  const Database& database = *contents_.databases[db];
  if (database.size == 0) return std::nullopt;
  const Record found =
      database.keys.any(random_, [&](Record record) { return kind_of(db, record).has_value(); });
  return found ? std::optional<std::string>(found.name()) : std::nullopt;
}

void Keyspace::flush(Db db) {
  Cursor cursor = 0;
  std::vector<std::string> names;
  do {
    cursor = contents_.databases[db]->keys.scan(cursor, 256, [&](Record record) {
      if (has_content(record)) names.emplace_back(record.name());
    });
    for (const std::string& name : std::exchange(names, {})) key(db, name).erase();
  } while (cursor != 0);
}

Record Keyspace::record_due(Db db, const Due& due) const {
  return contents_.databases[db]->keys.find(due.hash, [&](Record candidate) {
    return candidate.state(contents_.context.writers).state().deadline.value() == due.deadline;
  });
}

std::size_t Keyspace::size(Db db) {
  const Database& database = *contents_.databases[db];
  std::size_t size = database.size;
  for (const Due& due : database.deadlines) {
    if (due.deadline >= now()) break;
    const Record record = record_due(db, due);
    if (has_content(record) && !kind_of(db, record)) --size;
  }
  return size;
}

Statistics Keyspace::statistics(Db db) const {
  const Database& database = *contents_.databases[db];
  return {.keys = database.size,
          .deadlines = database.deadlines.size(),
          .tombstones = database.tombstones,
          .conflicts = database.conflicts,
          .bytes = database.keys.footprint() + database.collection_bytes +
                   (database.deadlines.size() * kBytesPerDeadline)};
}

Statistics Keyspace::statistics() const {
  Statistics all{.bytes = contents_.graveyard.bytes()};
  for (Db db = 0; db < kDatabases; ++db) {
    const Statistics one = statistics(db);
    all = {all.keys + one.keys, all.deadlines + one.deadlines, all.tombstones + one.tombstones,
           all.conflicts + one.conflicts, all.bytes + one.bytes};
  }
  return all;
}

template <class Visit>
void Keyspace::for_each_prefetched(std::string_view deltas, Visit visit) const {
  std::vector<Delta> group;
  std::vector<std::string_view> names;
  std::vector<std::string_view> elements;
  for (DeltaReader reader(deltas); !reader.done(); group.clear(), names.clear(), elements.clear()) {
    while (group.size() < kPrefetched && !reader.done()) {
      names.push_back(group.emplace_back(reader.next()).key);
      elements.push_back(group.back().place.element);
    }
    prefetch(group.front().db, names, elements);
    for (const Delta& delta : group) visit(delta);
  }
}

void Keyspace::merge(std::string_view deltas) {
  for_each_prefetched(deltas, [&](const Delta& delta) {
    StoredKey(contents_, delta.db, delta.key).merge(delta.place, delta.state);
  });
}

bool Keyspace::expire(Milliseconds horizon) {
  horizon = std::min(horizon, now());
  std::size_t count = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    const Database& database = *contents_.databases[db];
    while (!database.deadlines.empty() && database.deadlines.begin()->deadline < horizon) {
      if (count == kExpiredAtOnce) return true;
      if (count++ % kPrefetched == 0) prefetch_soonest(database);
      const std::string name(record_due(db, *database.deadlines.begin()).name());
      key(db, name).write_expiry();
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
  for_each_prefetched(*oldest, [&](const Delta& tombstone) {
    const auto& [db, name, place, state] = tombstone;
    if (StoredKey(contents_, db, name).still_has(place, state))
      graveyard.bury(db, name, place, state);
  });
  return true;
}

bool Keyspace::forget(std::uint64_t mark) {
  const std::optional<std::string> tombstones = contents_.graveyard.take_before(mark);
  if (!tombstones) return false;
  for_each_prefetched(*tombstones, [&](const Delta& tombstone) {
    key(tombstone.db, tombstone.key).forget(tombstone.place, tombstone.state);
  });
  return true;
}

}  // namespace joinery::keyspace
