#include "keyspace/paging/page_out.hpp"

#include "keyspace/invariant.hpp"
#include "keyspace/prefetch.hpp"

namespace joinery::keyspace {
namespace {

// Many dormant cells are written again at once, as a rate limiter's are, and would only come back.
constexpr Milliseconds kWait = 2000;
constexpr std::size_t kSlicesAllowed = 128;
constexpr Milliseconds kPassInterval = 1000;
constexpr Milliseconds kTrendInterval = 500;
constexpr std::size_t kSlicesOfFall = 16;         // A smaller fall in that time is none.
constexpr Milliseconds kLongestLull = 5000;       // Among deletions that are still coming.
constexpr std::size_t kValueBytesPerCell = 1024;  // Copying these takes as long as moving a cell.

// Nothing if the store is ready.
std::optional<PageOut::Outcome> obstacle_at(const Shelf& shelf) {
  const PageStore::Room room = shelf.store->room();
  if (room == PageStore::Room::ready) return std::nullopt;
  return room == PageStore::Room::busy ? PageOut::Outcome::later : PageOut::Outcome::none;
}

}  // namespace

PageOut::Outcome PageOut::step(Which which, Milliseconds now) {
  if (!pager_.has_stores()) return Outcome::none;
  return std::max(move_tombstones(which, now), move_expired(which, now));
}

std::size_t PageOut::allowance() const { return kSlicesAllowed * contents_.slice; }

std::size_t PageOut::lapsed() const {
  std::size_t count = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    const std::size_t all = contents_.databases[db]->lapsed;
    count += all - std::min(all, passes_[db].kept);
  }
  return count;
}

std::size_t PageOut::deadlines() const {
  std::size_t count = 0;
  for (const auto& database : contents_.databases) count += database->deadlines.size();
  return count;
}

void PageOut::review(Milliseconds now) {
  if (now - trend_.counted_at < kTrendInterval) return;
  trend_.counted_at = now;
  const std::size_t before = std::exchange(trend_.deadlines, deadlines());
  if (trend_.deadlines + (kSlicesOfFall * contents_.slice) < before) {
    trend_.fell_at = now;
    trend_.fell_from = before;
  } else if (trend_.deadlines > trend_.fell_from ||
             now - trend_.fell_at.value_or(now) > kLongestLull) {
    trend_.fell_at.reset();
  }
}

bool PageOut::is_behind() const {
  return std::max(contents_.graveyard.size(), trend_.fell_at ? 0 : lapsed()) > 2 * allowance();
}

PageOut::Outcome PageOut::move_tombstones(Which which, Milliseconds now) {
  Graveyard& graveyard = contents_.graveyard;
  if (graveyard.size() == 0) return Outcome::none;
  if (now - marked_at_ >= kWait) {
    older_mark_ = std::exchange(newer_mark_, graveyard.mark());
    marked_at_ = now;
  }
  const std::uint64_t number = graveyard.oldest();
  if (which == Which::waiting && number >= older_mark_ && graveyard.size() <= allowance())
    return Outcome::none;
  if (const auto obstacle = obstacle_at(pager_.tombstones())) return *obstacle;

  const std::string list = graveyard.take_oldest();
  DeltaReader reader(list);
  for_each_prefetched(contents_, reader, SIZE_MAX, [&](const Delta& tombstone) {
    const auto& [db, name, place, state] = tombstone;
    if (place.is_own()) pager_.finish_return(db, name);
    StoredKey key(contents_, db, name);
    if (!key.still_has(place, state)) return;
    pager_.put_tombstone(tombstone, number);
    place.is_own() ? key.drop() : key.forget(place, state);
  });
  return Outcome::some;
}

PageOut::Outcome PageOut::move_expired(Which which, Milliseconds now) {
  if (copy_) {
    if (const auto obstacle = obstacle_at(pager_.expired())) return *obstacle;
    go_on_copying();
    return Outcome::some;
  }
  if (which == Which::waiting && trend_.fell_at) return Outcome::none;
  const Milliseconds before = which == Which::all || lapsed() > allowance() ? now : now - kWait;
  std::size_t cells = 0;
  for (Db db = 0; db < kDatabases; ++db) {
    for (std::size_t count = 0; const std::optional<Due> due = next_lapsed(db, before, now);
         ++count) {
      if (cells >= contents_.slice || copy_) return Outcome::some;
      if (const auto obstacle = cells == 0 ? obstacle_at(pager_.expired()) : std::nullopt)
        return *obstacle;
      const Database& database = *contents_.databases[db];
      if (count % kPrefetched == 0) prefetch_due(database, database.deadlines.find(*due));
      cells += move_key(db, *due);
    }
  }
  return cells == 0 ? Outcome::none : Outcome::some;
}

std::optional<Due> PageOut::next_lapsed(Db db, Milliseconds before, Milliseconds now) {
  const Database& database = *contents_.databases[db];
  if (database.lapsed == 0 || database.doomed)
    return std::nullopt;  // A flush lists what is in memory.
  Pass& pass = passes_[db];
  auto next = database.deadlines.upper_bound(pass.through);
  if (next == database.deadlines.end() || *next > database.lapsed_through) {
    // A peer's write can bring a key whose deadline has long passed.
    if (database.lapsed <= pass.kept && now - pass.began_at < kPassInterval &&
        pass.unpinned == pager_.unpinned())
      return std::nullopt;
    pass = {.began_at = now, .unpinned = pager_.unpinned()};
    next = database.deadlines.begin();
  }
  return next->deadline < before ? std::optional(*next) : std::nullopt;
}

// Returns about how many cells it has dealt with.
std::size_t PageOut::move_key(Db db, const Due& due) {
  Writers& writers = contents_.context.writers;
  name_ = contents_.databases[db]->find(due, writers).name();
  StoredKey key(contents_, db, name_);
  if (!key.has_content()) return 1;  // A flush has just taken it.
  if (key.is_live() || pager_.is_pinned(db, name_) || batch_.is_rewriting(db, name_)) {
    passes_[db].through = due;
    ++passes_[db].kept;
    return 1;
  }
  PageWriter page(static_cast<std::uint64_t>(*key.own().deadline.value()), key.state(), writers);
  if (key.collections() == nullptr) {
    finish(key, page);
    return 1 + (page.bytes().size() / kValueBytesPerCell);
  }
  const std::size_t records = key.collections()->all_records();
  pager_.begin_copy(db, name_);
  copy_ = {db, name_, std::move(page)};
  go_on_copying();
  return 1 + records;
}

void PageOut::go_on_copying() {
  if (pager_.is_copy_current() && !contents_.databases[copy_->db]->doomed) {
    StoredKey key(contents_, copy_->db, copy_->key);
    if (!copy_elements(key, *copy_)) return;
    finish(key, copy_->page);
  }
  pager_.end_copy();
  copy_.reset();
}

// Copies a slice, and returns whether that was the last.
bool PageOut::copy_elements(const StoredKey& key, Copy& copy) const {
  for (const Collection* elements = key.collections(); elements != nullptr;
       elements = elements->next.get()) {
    if (elements->kind() < copy.kind) continue;
    if (std::exchange(copy.kind, elements->kind()) != elements->kind()) copy.cursor = {};
    const auto add = [&](std::string_view name, const Cell& cell) {
      copy.page.add_element({copy.kind, name}, state_of(0, cell));
    };
    if (elements->scan_cells(copy.cursor, contents_.slice, contents_.context.writers, add))
      return false;
  }
  return true;
}

void PageOut::finish(StoredKey& key, const PageWriter& page) {
  invariant(!key.is_live(), "only a dormant key is paged out");
  pager_.put_expired(key.db(), key.name(), *key.own().deadline.value(), page.bytes());
  const std::size_t before = contents_.databases[key.db()]->deadlines.size();
  key.drop();
  trend_.deadlines -=
      std::min(trend_.deadlines, before - contents_.databases[key.db()]->deadlines.size());
}

void PageOut::clear() {
  older_mark_ = newer_mark_ = 0;
  passes_ = {};
  trend_ = {};
  copy_.reset();
}

}  // namespace joinery::keyspace
