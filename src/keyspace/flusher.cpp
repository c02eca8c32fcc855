#include "keyspace/flusher.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/prefetch.hpp"
#include "keyspace/stored_key.hpp"

namespace joinery::keyspace {
namespace {

// A complete list that nobody asks for is dropped after this long: its client has gone.
constexpr Milliseconds kListPatience = 10'000;

constexpr std::size_t kRoomForHead = 4096;

}  // namespace

bool Flusher::prepare(Db db, Milliseconds now) {
  const Database& database = *contents_.databases[db];
  if (database.keys.size() <= contents_.slice && !database.flushed && pager_.expired_in(db) == 0)
    return true;
  doomed(db).wanted_at = now;
  return doomed(db).is_complete && !database.flushed &&
         !batch_.deltas().begins_with_another_than(contents_.context.clock.replica());
}

std::size_t Flusher::bytes(Db db) {
  while (contents_.databases[db]->flushed) drain(db);
  list(db, SIZE_MAX);
  return doomed(db).keys.bytes();
}

void Flusher::flush(Db db) {
  Database& database = *contents_.databases[db];
  const std::size_t size = bytes(db);
  KeyList keys = std::move(std::exchange(database.doomed, nullptr)->keys);
  if (keys.size() == 0) return;

  database.flushed = std::make_unique<Flushed>(Flushed{.keys = database.keys.take_live(),
                                                       .stamp = contents_.context.clock.tick(),
                                                       .level = keys.level(),
                                                       .deletions = keys.take_blocks()});
  database.expiring = database.expiring_bytes = database.live_extra_bytes = 0;
  batch_.note_homes_in(db);
  batch_.deltas().reserve(size + (size / 8) + kRoomForHead);
  for (const std::string& block : database.flushed->deletions)
    batch_.deltas().add_deletions(block, database.flushed->stamp, keys.level());
  if (database.flushed->deletions.size() == 1) drain(db);
}

bool Flusher::is_draining() const {
  return std::ranges::any_of(contents_.databases,
                             [](const auto& database) { return database->flushed != nullptr; });
}

void Flusher::finish_draining() {
  for (Db db = 0; db < kDatabases; ++db) {
    while (contents_.databases[db]->flushed) drain(db);
  }
}

bool Flusher::work(Milliseconds now) {
  for (Db db = 0; db < kDatabases; ++db) {
    Database& database = *contents_.databases[db];
    if (database.flushed) {
      drain(db);
      return true;
    }
    if (!database.doomed) continue;
    if (pager_.expired_in(db) > 0) continue;
    if (!database.doomed->is_complete) {
      list(db, 4 * contents_.slice);
      database.doomed->wanted_at = now;
      return true;
    }
    ++contents_.releases;
    if (now - database.doomed->wanted_at > kListPatience) database.doomed.reset();
  }
  return false;
}

Doomed& Flusher::doomed(Db db) {
  std::unique_ptr<Doomed>& doomed = contents_.databases[db]->doomed;
  if (!doomed)
    doomed =
        std::make_unique<Doomed>(Doomed{.keys = KeyList(contents_.slice, contents_.context.level)});
  return *doomed;
}

// Keys that have expired are listed too, or a renewal from elsewhere would bring them back.
void Flusher::list(Db db, std::size_t count) {
  Doomed& list = doomed(db);
  if (list.is_complete) return;
  list.cursor = contents_.databases[db]->keys.scan_all(list.cursor, count, [&](Record record) {
    if (record.exists() || first_with_elements(record.collections()) != nullptr)
      list.keys.add(db, record.name(), record.state(contents_.context.writers).number());
  });
  list.is_complete = list.cursor == 0;
}

void Flusher::drain(Db db) {
  std::unique_ptr<Flushed>& flushed = contents_.databases[db]->flushed;
  DeltaReader block(flushed->deletions.front());
  for_each_prefetched(contents_, block, SIZE_MAX, [&](const Delta& listed) {
    if (pager_.is_in_use()) pager_.page_in(db, listed.key);
    StoredKey(contents_, db, listed.key)
        .merge({}, deletion(listed.state.number(), flushed->stamp, flushed->level));
  });
  flushed->deletions.pop_front();
  if (!flushed->deletions.empty()) return;
  invariant(flushed->keys.size() == 0, "a flush lists every key that it takes out of sight");
  flushed.reset();
  ++contents_.releases;
}

}  // namespace joinery::keyspace
