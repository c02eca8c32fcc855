#include "keyspace/snapshot.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kStep = 32;

}  // namespace

std::optional<std::string> Snapshot::next_chunk() {
  keyspace_.finish_merging();
  while (full_.empty() && (db_ < kDatabases || !unfinished_.empty())) {
    if (!unfinished_.empty()) {
      go_on_with(unfinished_.back());
      if (unfinished_.back().cursor == 0) unfinished_.pop_back();
    } else {
      cursor_ = contents_.databases[db_]->keys.scan_all(cursor_, kStep,
                                                        [this](Record record) { add_key(record); });
      if (cursor_ == 0) ++db_;
    }
  }
  if (full_.empty()) return chunk_.empty() ? std::nullopt : std::optional(chunk_.take());
  std::string chunk = std::move(full_.front());
  full_.pop_front();
  return chunk;
}

void Snapshot::add(Db db, std::string_view key, Place place, const State& state) {
  chunk_.add(db, key, place, state);
  // Each chunk names the key again, which must not be most of it.
  if (chunk_.size() - std::min(chunk_.size(), place.is_own() ? 0 : 2 * key.size()) >= chunk_bytes_)
    full_.push_back(chunk_.take());
}

void Snapshot::add_key(Record record) {
  const State state = record.state(contents_.context.writers);
  if (state.number() != 0 || !state.state().is_blank()) add(db_, record.name(), {}, state);
  for (const Collection* elements = record.collections(); elements != nullptr;
       elements = elements->next.get()) {
    const Cursor rest = add_elements(db_, record.name(), state.number(), *elements, 0);
    if (rest != 0) unfinished_.push_back({db_, std::string(record.name()), elements->kind(), rest});
  }
}

Cursor Snapshot::add_elements(Db db, std::string_view key, std::uint64_t epoch,
                              const Collection& collection, Cursor from) {
  return collection.scan_all(from, kStep, [&](Record record) {
    State state = record.state(contents_.context.writers);
    detail::Assembler::renumber(state, epoch);
    add(db, key, {collection.kind(), record.name()}, state);
  });
}

void Snapshot::go_on_with(Unfinished& unfinished) {
  auto& [db, name, kind, cursor] = unfinished;
  const StoredKey key(contents_, db, name);
  const Collection* elements = of_kind(key.collections(), kind);
  cursor =
      elements == nullptr ? 0 : add_elements(db, name, key.state().number(), *elements, cursor);
}

}  // namespace joinery::keyspace
