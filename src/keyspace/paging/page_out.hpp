#pragma once

#include "keyspace/open_batch.hpp"
#include "keyspace/paging/pager.hpp"

namespace joinery::keyspace {

/// Moves dormant cells to disk, the oldest first.
class PageOut {
 public:
  enum class Which : std::uint8_t {
    /// Those that have waited some seconds, and any beyond a few megabytes. But expired keys stay
    /// while many are being deleted, since each would only have to be read back.
    waiting,
    all,
  };

  enum class Outcome : std::uint8_t {
    none,   ///< No such cell is left, or the disk takes no more.
    later,  ///< The disk is busy.
    some,
  };

  PageOut(Contents& contents, Pager& pager, const OpenBatch& batch)
      : contents_(contents), pager_(pager), batch_(batch) {}

  /// Does a slice.
  Outcome step(Which which, Milliseconds now);

  /// Call it regularly, also while nothing is paged out.
  void review(Milliseconds now);

  /// Whether many more are in memory than may wait there.
  [[nodiscard]] bool is_behind() const;

  void clear();

 private:
  // How far a database's lapsed keys have been looked through. Those before it have to stay.
  struct Pass {
    Due through{-1, 0, 0};
    std::size_t kept = 0;
    Milliseconds began_at = 0;
    std::uint64_t unpinned = 0;  // The pager's count then.
  };

  // Of the number of deadlines in memory. Paging a key out does not count as a fall.
  struct Trend {
    std::size_t deadlines = 0;
    Milliseconds counted_at = 0;
    std::optional<Milliseconds> fell_at;  // Lately, and it has not risen back to `fell_from`.
    std::size_t fell_from = 0;
  };

  // A key whose elements are being copied to its page.
  struct Copy {
    Db db;
    std::string key;
    PageWriter page;
    Kind kind = Kind::string;
    CellCursor cursor;
  };

  [[nodiscard]] std::size_t allowance() const;
  [[nodiscard]] std::size_t lapsed() const;
  [[nodiscard]] std::size_t deadlines() const;
  Outcome move_tombstones(Which which, Milliseconds now);
  Outcome move_expired(Which which, Milliseconds now);
  std::optional<Due> next_lapsed(Db db, Milliseconds before, Milliseconds now);
  std::size_t move_key(Db db, const Due& due);
  bool copy_elements(const StoredKey& key, Copy& copy) const;
  void go_on_copying();
  void finish(StoredKey& key, const PageWriter& page);

  Contents& contents_;
  Pager& pager_;
  const OpenBatch& batch_;

  // Marks in the graveyard: the older stands for the tombstones that have waited long enough.
  std::uint64_t older_mark_ = 0;
  std::uint64_t newer_mark_ = 0;
  Milliseconds marked_at_ = 0;

  std::array<Pass, kDatabases> passes_;
  Trend trend_;
  std::optional<Copy> copy_;
  std::string name_;
};

}  // namespace joinery::keyspace
