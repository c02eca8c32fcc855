// What the keyspace does for homes.

#include "keyspace/homes/dropper.hpp"

namespace joinery::keyspace {

void Keyspace::set_routes(Routes routes) {
  if (routes == contents_.routes) return;
  contents_.routes = std::move(routes);
  contents_.routes_time = clock().time();
  ++route_changes_;
  ++contents_.releases;
  for (Db db = 0; db < kDatabases; ++db) {
    if (!contents_.routes.is_local(db)) contents_.databases[db]->doomed.reset();
  }
}

void Keyspace::begin_dropping(KeyTest keys, std::unique_ptr<Archive> archive) {
  finish_merging();
  sweeper_.abandon_passes();
  for (const auto& database : contents_.databases) database->doomed.reset();
  dropper_ = std::make_shared<Dropper>(*this, std::move(keys), std::move(archive));
}

bool Keyspace::go_on_dropping() {
  const bool has_worked = dropper_->step();
  if (!dropper_->is_done()) return has_worked;
  dropper_.reset();
  ++voidings_;
  ++contents_.releases;
  return true;
}

std::vector<std::string> Keyspace::keys_with_content(Db db, const KeyTest& is_wanted) {
  release_all();
  std::vector<std::string> names;
  Cursor cursor = 0;
  do {
    cursor = contents_.databases[db]->keys.scan_all(cursor, contents_.slice, [&](Record record) {
      if ((record.exists() || first_with_elements(record.collections()) != nullptr) &&
          is_wanted(db, record.name()))
        names.emplace_back(record.name());
    });
  } while (cursor != 0);
  if (pager_.expired_in(db) == 0) return names;

  for (const auto scan = pager_.expired().store->scan();;) {
    const std::optional<std::vector<Page>> pages = scan->next();
    if (!pages) {
      pager_.wait();
      continue;
    }
    if (pages->empty()) return names;
    for (const Page& page : *pages) {
      const PageReader reader(page, contents_.context.writers);
      if (reader.db() == db && is_wanted(db, reader.key())) names.emplace_back(reader.key());
    }
  }
}

}  // namespace joinery::keyspace
