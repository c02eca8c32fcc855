#include "keyspace/homes/dropper.hpp"

namespace joinery::keyspace {
namespace {

constexpr std::size_t kArchivedBytesPerCell = 256;

}  // namespace

Dropper::Dropper(Keyspace& keyspace, KeyTest keys, std::unique_ptr<Archive> archive)
    : contents_(keyspace.contents_),
      pager_(keyspace.pager()),
      keys_(std::move(keys)),
      archive_(std::move(archive)) {
  if (archive_ == nullptr) return;
  cells_.emplace(keyspace, kArchivedBytesPerCell * contents_.slice, keys_);
  stage_ = Stage::archiving;
}

// A key may be paged out meanwhile, so memory comes first.
bool Dropper::step() {
  switch (stage_) {
    case Stage::archiving:
      return archive_chunk();
    case Stage::memory:
      drop_from_memory();
      return true;
    case Stage::expired:
      return drop_pages(pager_.expired());
    case Stage::tombstones:
      return drop_pages(pager_.tombstones());
    case Stage::done:
      break;
  }
  return true;
}

bool Dropper::archive_chunk() {
  for (const std::string& chunk : cells_->next_slice()) archive_->add(chunk);
  if (!cells_->is_done()) return !cells_->waits_for_disk();
  archive_->finish(contents_.context.clock.time());
  cells_.reset();
  next_stage();
  return true;
}

void Dropper::drop_from_memory() {
  std::vector<std::string> names;
  cursor_ = contents_.databases[db_]->keys.scan_all(cursor_, contents_.slice, [&](Record record) {
    if (keys_(db_, record.name())) names.emplace_back(record.name());
  });
  for (const std::string& name : names) drop(db_, name);
  if (cursor_ == 0 && ++db_ == kDatabases) next_stage();
}

bool Dropper::drop_pages(Shelf& shelf) {
  const bool begins = !sweep_;
  if (begins) sweep_.emplace(shelf, contents_.context.writers, contents_.slice);
  const auto remove = [&](const Page& page) {
    if (&shelf == &pager_.tombstones()) {
      pager_.take_tombstone(page.name);
    } else {
      const PageReader reader(page, contents_.context.writers);
      drop(reader.db(), reader.key());
    }
  };
  const bool has_worked = sweep_->step(
      begins, 0,
      {.is_due = [&](const PageReader& page) { return keys_(page.db(), page.key()); },
       .prepare = [&](const Page& page) { return shelf.store->prepare(page.name).has_value(); },
       .remove = remove});
  if (sweep_->is_under_way()) return has_worked;
  sweep_.reset();
  next_stage();
  return true;
}

void Dropper::drop(Db db, std::string_view key) {
  if (pager_.is_in_use()) pager_.page_in(db, key);
  if (StoredKey stored(contents_, db, key); stored.record()) stored.drop();
  contents_.watches.touch(db, key);
  contents_.events.tell_change(db, key);
}

}  // namespace joinery::keyspace
