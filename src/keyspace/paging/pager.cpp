#include "keyspace/paging/pager.hpp"

#include "keyspace/invariant.hpp"

namespace joinery::keyspace {
namespace {

// A page that is larger than this for each cell of a slice comes back in slices.
constexpr std::size_t kPageBytesPerCell = 32;
constexpr Milliseconds kTimeForWaitingWrite = 5000;
constexpr Milliseconds kClearingInterval = 1000;

}  // namespace

void Pager::use(PageStores stores) {
  tombstones_ = {stores.tombstones};
  expired_ = {stores.expired};
}

std::optional<std::string> Pager::failure() const {
  if (!has_stores()) return std::nullopt;
  const std::optional<std::string> failure = tombstones_.store->failure();
  return failure ? failure : expired_.store->failure();
}

void Pager::wait() {
  for (PageStore* store : {tombstones_.store, expired_.store}) {
    store->wait();
    if (store->poll()) ++contents_.releases;
  }
}

std::string_view Pager::name_of(Db db, std::string_view key, Place place) {
  name_page(name_, db, key, place);
  return name_;
}

void Pager::put_tombstone(const Delta& tombstone, std::uint64_t list) {
  const auto& [db, key, place, state] = tombstone;
  if (!place.is_own())
    latest_element_time_ = std::max(latest_element_time_, tombstone.latest_time());
  tombstones_.is_in_use = true;
  tombstones_.note_due(list);
  tombstones_.store->put(name_of(db, key, place),
                         PageWriter(list, state, contents_.context.writers).bytes(),
                         /*may_replace=*/!place.is_own());
}

void Pager::put_expired(Db db, std::string_view key, Milliseconds deadline,
                        std::string_view bytes) {
  expired_.is_in_use = true;
  expired_.note_due(static_cast<std::uint64_t>(deadline));
  expired_.store->put(name_of(db, key), bytes, /*may_replace=*/false);
  ++expired_in_[db];
  deadlines_.add(static_cast<std::uint64_t>(deadline), name_.size() + bytes.size());
}

void Pager::begin_copy(Db db, std::string_view key) {
  expired_.is_in_use = true;  // So that writes call `page_in`.
  copied_.emplace(db, key);
}

bool Pager::is_in_memory(Db db, std::string_view key) const {
  const Database& database = *contents_.databases[db];
  const Hash hash = database.keys.hash(key);
  return database.keys.find(hash, key).record ||
         (database.flushed && database.flushed->keys.find(hash, key));
}

bool Pager::may_need_tombstone(const Delta& delta) const {
  return !delta.place.is_own() && delta.state.state().cell.earliest_time() <= latest_element_time_;
}

bool Pager::prepare(Db db, std::string_view key) {
  if (const auto partial = find_return(db, key); partial != returns_.end())
    return partial->reader.done();
  if (is_in_memory(db, key)) return true;
  const std::string_view name = name_of(db, key);
  const bool is_tombstone_ready = !tombstones_.is_in_use || tombstones_.store->prepare(name);
  const std::optional<std::size_t> size = expired_.is_in_use ? expired_.store->prepare(name) : 0;
  if (!size) return false;
  if (*size <= kPageBytesPerCell * contents_.slice) return is_tombstone_ready;
  begin_return(take(expired_, name).value());
  return returns_.back().reader.done();
}

std::string Pager::prepare(DeltaReader deltas, std::size_t count) {
  DeltaWriter unready;
  for (; count > 0 && !deltas.done(); --count) {
    const Delta delta = deltas.next();
    const auto& [db, key, place, state] = delta;
    const bool is_key_ready = prepare(db, key);
    if ((may_need_tombstone(delta) && !tombstones_.store->prepare(name_of(db, key, place))) ||
        !is_key_ready)
      unready.add(db, key, place, state);
  }
  return unready.empty() ? "" : unready.take();
}

bool Pager::is_reading() const {
  return is_in_use() && (tombstones_.store->is_reading() || expired_.store->is_reading());
}

bool Pager::page_in(Db db, std::string_view key) {
  if (copied_ && copied_->first == db && copied_->second == key) copied_.reset();
  if (is_pinned(db, key)) {
    const bool has_changed = finish_return(db, key);
    unpin(db, key);
    return has_changed;
  }
  if (is_in_memory(db, key)) return false;
  std::optional<Page> page = take(expired_, name_of(db, key));
  if (!page) page = take(tombstones_, name_);
  if (!page) return false;
  PageReader reader(*page, contents_.context.writers);
  merge(reader, SIZE_MAX);
  return true;
}

void Pager::page_in(const Delta& delta) {
  page_in(delta.db, delta.key);
  if (may_need_tombstone(delta)) page_in(delta.db, delta.key, delta.place);
}

void Pager::page_in(Db db, std::string_view key, Place element) {
  if (const std::optional<Page> page = take(tombstones_, name_of(db, key, element))) {
    PageReader reader(*page, contents_.context.writers);
    merge(reader, 1);
  }
}

std::optional<Page> Pager::take_tombstone(std::string_view name) { return take(tombstones_, name); }

std::optional<Page> Pager::take(Shelf& shelf, std::string_view name) {
  std::optional<std::string> bytes = shelf.is_in_use ? shelf.store->take(name) : std::nullopt;
  if (!bytes) return std::nullopt;
  Page page{std::string(name), std::move(*bytes)};
  if (&shelf == &expired_) {
    const PageReader reader(page, contents_.context.writers);
    --expired_in_[reader.db()];
    deadlines_.remove(reader.due(), page.name.size() + page.bytes.size());
  }
  std::erase_if(snapshots_, [](const auto& pages) { return pages.expired(); });
  for (const auto& pages : snapshots_) pages.lock()->push_back(std::make_shared<const Page>(page));
  return page;
}

void Pager::merge(PageReader& reader, std::size_t count) {
  StoredKey key(contents_, reader.db(), reader.key());
  for (; count > 0 && !reader.done(); --count) {
    const Delta delta = reader.next();
    key.restore(delta.place, delta.state);
  }
}

void Pager::begin_return(Page page) {
  const auto shared = std::make_shared<const Page>(std::move(page));
  returns_.push_back({shared, PageReader(*shared, contents_.context.writers)});
  merge(returns_.back().reader, 1 + contents_.slice);
}

auto Pager::find_return(Db db, std::string_view key) const -> std::list<Return>::const_iterator {
  return std::ranges::find_if(returns_, [&](const Return& each) {
    return each.reader.db() == db && each.reader.key() == key;
  });
}

bool Pager::is_pinned(Db db, std::string_view key) const {
  return find_return(db, key) != returns_.end();
}

void Pager::unpin(Db db, std::string_view key) {
  if (const auto pinned = find_return(db, key); pinned != returns_.end()) returns_.erase(pinned);
  ++unpinned_;
}

bool Pager::has_partial_keys() const {
  return std::ranges::any_of(returns_, [](const Return& each) { return !each.reader.done(); });
}

bool Pager::finish_return(Db db, std::string_view key) {
  for (Return& each : returns_) {
    if (each.reader.done() || each.reader.db() != db || each.reader.key() != key) continue;
    merge(each.reader, SIZE_MAX);
    ++contents_.releases;
    return true;
  }
  return false;
}

void Pager::copy_returns_to(const std::shared_ptr<std::deque<SharedPage>>& pages) {
  for (const Return& each : returns_) {
    if (!each.reader.done()) pages->push_back(each.page);
  }
  std::erase_if(snapshots_, [](const auto& other) { return other.expired(); });
  snapshots_.push_back(pages);
}

bool Pager::work(Milliseconds now) {
  if (!has_stores()) return false;
  // The jobs that wait for the stores have had this turn, and need another.
  bool has_news = false;
  for (PageStore* store : {tombstones_.store, expired_.store}) has_news |= store->poll();
  if (has_news) ++contents_.releases;
  unpinned_ += returns_.remove_if(
      [&](const Return& each) { return now - each.done_at.value_or(now) > kTimeForWaitingWrite; });
  clear_if_unused(now);
  for (Return& each : returns_) {
    if (each.done_at) continue;
    merge(each.reader, contents_.slice);
    if (each.reader.done()) {
      each.done_at = now;
      ++contents_.releases;
    }
    return true;
  }
  return has_news;
}

// Not at once, since a store that is emptied again and again would be made anew each time.
void Pager::clear_if_unused(Milliseconds now) {
  if (!is_in_use() || now < next_clearing_ || copied_ || !returns_.empty()) return;
  next_clearing_ = now + kClearingInterval;
  for (Shelf* shelf : {&tombstones_, &expired_}) {
    if (!shelf->is_in_use || shelf->size().pages > 0) continue;
    shelf->clear();
    ++contents_.releases;
  }
  if (!tombstones_.is_in_use) latest_element_time_ = 0;
  if (!expired_.is_in_use) deadlines_ = {};
}

void Pager::clear() {
  tombstones_.clear();
  expired_.clear();
  latest_element_time_ = 0;
  expired_in_ = {};
  deadlines_ = {};
  copied_.reset();
  returns_.clear();
}

}  // namespace joinery::keyspace
