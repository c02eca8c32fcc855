#include "keyspace/snapshot.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kStep = 32;

}  // namespace

Snapshot::Snapshot(Keyspace& keyspace, std::size_t chunk_bytes, KeyTest keys)
    : keyspace_(keyspace),
      contents_(keyspace.contents_),
      chunk_bytes_(chunk_bytes),
      keys_(std::move(keys)),
      returned_(std::make_shared<std::deque<Pager::SharedPage>>()),
      drafts_(keys_ ? std::make_shared<Drafts::Copies>() : contents_.drafts.follow()) {
  keyspace.pager().copy_returns_to(returned_);
}

bool Snapshot::has_cells_left() const { return returned_ || !pages_.empty() || !scans_.empty(); }

std::deque<std::string> Snapshot::next_slice() {
  waits_for_disk_ = false;
  for (std::size_t left = contents_.slice;
       left > 0 && full_.empty() && has_cells_left() && !waits_for_disk_; --left)
    waits_for_disk_ = !step();
  if (!chunk_.empty()) full_.push_back(chunk_.take());
  return std::exchange(full_, {});
}

std::optional<std::string> Snapshot::next_chunk() {
  keyspace_.finish_merging();
  while (full_.empty() && has_cells_left()) {
    if (!step()) return std::nullopt;
  }
  if (full_.empty()) return chunk_.empty() ? std::nullopt : std::optional(chunk_.take());
  std::string chunk = std::move(full_.front());
  full_.pop_front();
  return chunk;
}

// Returns false if it has to wait for the disk.
bool Snapshot::step() {
  if (!pages_.empty()) {
    add_from_page();
  } else if (returned_) {
    returned_->empty() ? scan_memory() : pages_.swap(*returned_);
  } else {
    std::optional<std::vector<Page>> read = scans_.back()->next();
    if (!read) return false;
    if (read->empty()) scans_.pop_back();
    const auto shared = std::make_shared<const std::vector<Page>>(std::move(*read));
    for (const Page& page : *shared) pages_.emplace_back(shared, &page);
  }
  return true;
}

void Snapshot::scan_memory() {
  if (!drafts_->empty()) {
    add_draft();
  } else if (!unfinished_.empty()) {
    if (!go_on_with(unfinished_.back())) unfinished_.pop_back();
  } else if (db_ < kDatabases) {
    cursor_ = contents_.databases[db_]->keys.scan_all(cursor_, kStep,
                                                      [this](Record record) { add_key(record); });
    if (cursor_ == 0) ++db_;
  } else {
    for (const Shelf* shelf : {&keyspace_.pager().tombstones(), &keyspace_.pager().expired()}) {
      if (shelf->is_in_use) scans_.push_back(shelf->store->scan());
    }
    returned_.reset();
    drafts_.reset();
  }
}

void Snapshot::add_from_page() {
  if (!reader_) reader_.emplace(*pages_.front(), contents_.context.writers);
  const auto [db, key, place, state] = reader_->next();
  if (!keys_ || keys_(db, key)) add(db, key, place, state);
  if (!reader_->done()) return;
  reader_.reset();
  pages_.pop_front();
}

void Snapshot::add(Db db, std::string_view key, Place place, const State& state) {
  chunk_.add(db, key, place, state);
  // Each chunk names the key again, which must not be most of it.
  if (chunk_.size() - std::min(chunk_.size(), place.is_own() ? 0 : 2 * key.size()) >= chunk_bytes_)
    full_.push_back(chunk_.take());
}

void Snapshot::add_key(Record record) {
  if (keys_ && !keys_(db_, record.name())) return;
  const State state = record.state(contents_.context.writers);
  if (state.number() != 0 || !state.state().is_blank()) add(db_, record.name(), {}, state);
  for (const Collection* elements = record.collections(); elements != nullptr;
       elements = elements->next.get()) {
    if (CellCursor rest; add_elements(db_, record.name(), state.number(), *elements, rest))
      unfinished_.push_back({db_, std::string(record.name()), elements->kind(), std::move(rest)});
  }
}

// This and the next return whether more are left.
bool Snapshot::add_elements(Db db, std::string_view key, std::uint64_t epoch,
                            const Collection& collection, CellCursor& cursor) {
  return collection.scan_cells(cursor, kStep, contents_.context.writers,
                               [&](std::string_view name, const Cell& cell) {
                                 add(db, key, {collection.kind(), name}, state_of(epoch, cell));
                               });
}

bool Snapshot::go_on_with(Unfinished& unfinished) {
  auto& [db, name, kind, cursor] = unfinished;
  const StoredKey key(contents_, db, name);
  const Collection* elements = of_kind(key.collections(), kind);
  return elements != nullptr && add_elements(db, name, key.state().number(), *elements, cursor);
}

void Snapshot::add_draft() {
  const auto& [db, key, stamp, value] = *drafts_->front();
  add(db, key, {Kind::draft}, register_delta(0, stamp, value));
  drafts_->pop_front();
}

}  // namespace joinery::keyspace
