#pragma once

#include "keyspace/key.hpp"
#include "keyspace/paging/sweep.hpp"

namespace joinery::keyspace {

/// Forgets and expires the cells that are on disk. Each call does a slice, and returns whether
/// there is more to do at once.
class Sweeper {
 public:
  Sweeper(Contents& contents, Pager& pager, OpenBatch& batch)
      : contents_(contents), pager_(pager), batch_(batch) {}

  /// The tombstones from before this mark in the graveyard may be forgotten.
  void allow_forgetting(std::uint64_t mark) { safe_mark_ = std::max(safe_mark_, mark); }
  /// Whether there may be any from after it.
  [[nodiscard]] bool has_later_tombstones() const {
    return pager_.tombstones().size().pages > 0 && pager_.tombstones().latest >= safe_mark_;
  }
  bool forget(Milliseconds now);

  /// Past this many bytes of expired keys, the oldest are deleted without waiting for the horizon.
  void set_limit(std::uint64_t bytes) { limit_ = bytes; }
  /// How many keys have been.
  [[nodiscard]] std::uint64_t dropped_keys() const { return dropped_keys_; }

  /// Writes the expiry of the keys that are its duty, and of the oldest if there
  /// are too many. It also deletes those of any database that is about to be flushed.
  bool expire(ExpiryDuty duty, Milliseconds now);

  /// Does all of that last at once, for one database.
  void finish_flushing(Db db, Milliseconds now);

  void abandon_passes();
  void clear();

 private:
  void forget(const Page& found, Milliseconds now);
  [[nodiscard]] bool awaits_flush(Db db) const;
  [[nodiscard]] bool is_any_flush_awaited() const;
  Milliseconds end_of_excess();
  bool sweep_expired(ExpiryDuty duty, Milliseconds now);
  bool erase_lapsed(Db db, Milliseconds now);
  Key key(Db db, std::string_view name, Milliseconds now) {
    return {contents_, batch_, pager_, now, db, name};
  }

  Contents& contents_;
  Pager& pager_;
  OpenBatch& batch_;
  Sweep tombstones_{pager_.tombstones(), contents_.context.writers, contents_.slice};
  Sweep expired_{pager_.expired(), contents_.context.writers, contents_.slice};
  std::uint64_t safe_mark_ = 0;
  std::uint64_t limit_ = UINT64_MAX;
  std::optional<Milliseconds> excess_before_;
  Milliseconds rests_until_ = 0;  // After it has met keys that are another member's to expire.
  std::uint64_t dropped_keys_ = 0;
};

}  // namespace joinery::keyspace
