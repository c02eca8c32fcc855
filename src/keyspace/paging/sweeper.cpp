#include "keyspace/paging/sweeper.hpp"

#include <ranges>

namespace joinery::keyspace {
namespace {

// Each expiry leaves a tombstone, and no more than this many slices of those wait in memory.
constexpr std::size_t kSlicesOfTombstones = 192;
constexpr Milliseconds kRestForOthers = 1000;

}  // namespace

bool Sweeper::forget(Milliseconds now) {
  Shelf& shelf = pager_.tombstones();
  return tombstones_.step(
      shelf.earliest < safe_mark_ && tombstones_.has_rested(now), now,
      {.is_due = [&](const PageReader& page) { return page.due() < safe_mark_; },
       .prepare = [&](const Page& page) { return shelf.store->prepare(page.name).has_value(); },
       .remove = [&](const Page& page) { forget(page, now); }});
}

void Sweeper::forget(const Page& found, Milliseconds now) {
  const std::optional<Page> page = pager_.take_tombstone(found.name);
  if (!page) return;
  PageReader reader(*page, contents_.context.writers);
  const Delta tombstone = reader.next();
  const auto& [db, name, place, state] = tombstone;
  if (reader.due() >= safe_mark_) {  // It has been written again since it was found.
    pager_.put_tombstone(tombstone, reader.due());
  } else if (place.is_own() && (state.number() != 0 || state.state().deadline.value())) {
    // The epoch stays, and the deadline has to be cleared.
    StoredKey(contents_, db, name).restore(place, state);
    key(db, name, now).forget(place, state);
  }
}

bool Sweeper::awaits_flush(Db db) const {
  return contents_.databases[db]->doomed && pager_.expired_in(db) > 0;
}

bool Sweeper::is_any_flush_awaited() const {
  return std::ranges::any_of(std::views::iota(Db{0}, kDatabases),
                             [&](Db db) { return awaits_flush(db); });
}

// Once over the limit it goes an eighth below it, since each pass reads every page.
Milliseconds Sweeper::end_of_excess() {
  const std::uint64_t bytes = pager_.expired().size().bytes;
  const std::uint64_t goal = limit_ - (limit_ / 8);
  if (bytes <= goal) excess_before_.reset();
  if (bytes > limit_ &&
      (!excess_before_ || std::cmp_less_equal(*excess_before_, pager_.expired().earliest)))
    excess_before_ = static_cast<Milliseconds>(pager_.deadlines().end_of_oldest(bytes - goal));
  return excess_before_.value_or(0);
}

bool Sweeper::expire(ExpiryDuty duty, Milliseconds now) {
  if (!pager_.expired().is_in_use) {
    expired_.abandon();
    return false;
  }
  // If the tombstones cannot leave, a flush must not wait for them.
  if (contents_.graveyard.size() > kSlicesOfTombstones * contents_.slice &&
      !(is_any_flush_awaited() && pager_.failure()))
    return false;
  bool has_more = false;
  for (Db db = 0; db < kDatabases; ++db) has_more |= awaits_flush(db) && erase_lapsed(db, now);
  return sweep_expired({std::min(duty.horizon, now), duty.takes_homeless}, now) || has_more;
}

bool Sweeper::sweep_expired(ExpiryDuty duty, Milliseconds now) {
  const Milliseconds horizon = duty.horizon;
  const auto latest_end = [&] { return std::max(horizon, end_of_excess()); };
  const auto end_for = [&](const PageReader& page) -> Milliseconds {
    if (contents_.routes.expires(page.db(), page.key(), duty.takes_homeless)) return latest_end();
    if (std::cmp_less(page.due(), latest_end())) rests_until_ = now + kRestForOthers;
    return contents_.routes.is_local(page.db(), page.key()) ? end_of_excess() : 0;
  };
  const bool is_needed = (std::cmp_less(pager_.expired().earliest, latest_end()) &&
                          expired_.has_rested(now) && now >= rests_until_) ||
                         is_any_flush_awaited();
  const auto is_due = [&](const PageReader& page) {
    return std::cmp_less(page.due(), end_for(page)) || awaits_flush(page.db());
  };
  const auto prepare = [&](const Page& page) {
    const PageReader reader(page, contents_.context.writers);
    return pager_.prepare(reader.db(), reader.key());
  };
  const auto remove = [&](const Page& page) {
    const PageReader reader(page, contents_.context.writers);
    const Milliseconds before = end_for(reader);
    const bool is_doomed = contents_.databases[reader.db()]->doomed != nullptr;
    if (!is_doomed && std::cmp_greater_equal(reader.due(), before)) {
      pager_.expired().note_due(reader.due());
      return;
    }
    pager_.page_in(reader.db(), reader.key());
    Key found = key(reader.db(), reader.key(), now);
    const std::optional<Milliseconds> deadline = found.unwritten_expiry();
    if (!deadline || found.exists()) return;
    if (is_doomed) {
      found.erase();
    } else if (*deadline < before) {
      found.write_expiry();
      if (*deadline >= horizon) ++dropped_keys_;
    }
  };
  return expired_.step(is_needed, now, {is_due, prepare, remove});
}

// These cannot be paged out while the flush waits, and would otherwise fill the memory.
bool Sweeper::erase_lapsed(Db db, Milliseconds now) {
  const Database& database = *contents_.databases[db];
  std::vector<std::string> names;
  for (const Due& due : database.deadlines) {
    if (due > database.lapsed_through || names.size() == contents_.slice) break;
    names.emplace_back(database.find(due, contents_.context.writers).name());
  }
  return std::ranges::count_if(names, [&](const std::string& name) {
           if (StoredKey(contents_, db, name).is_live() || pager_.is_pinned(db, name)) return false;
           key(db, name, now).erase();
           return true;
         }) > 0;
}

void Sweeper::finish_flushing(Db db, Milliseconds now) {
  while (awaits_flush(db)) {
    if (!sweep_expired({}, now) && !pager_.work(now)) pager_.wait();
  }
}

void Sweeper::abandon_passes() {
  tombstones_.abandon();
  expired_.abandon();
}

void Sweeper::clear() {
  abandon_passes();
  safe_mark_ = 0;
  excess_before_.reset();
}

}  // namespace joinery::keyspace
