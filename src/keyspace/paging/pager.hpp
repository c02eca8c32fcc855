#pragma once

// Start here. While a member is away, the others can neither forget a tombstone nor delete an
// expired key. Paging moves those dormant cells to disk, and changes no result.
//
//   pager      which cells are on disk, and how each comes back before a write that needs it
//   page_out   chooses the cells that go to disk
//   sweeper    forgets and expires them, once the member has returned; a `sweep` is one pass
//   page_wait  sends for the pages that a peer's batch needs
//   page, page_store, shelf   their format, and where they wait
//   deadline_histogram        which expired keys are the oldest

#include "keyspace/paging/deadline_histogram.hpp"
#include "keyspace/paging/page.hpp"
#include "keyspace/paging/shelf.hpp"
#include "keyspace/stored_key.hpp"

#include <list>

namespace joinery::keyspace {

/// Keeps the cells that are on disk.
///
/// A key is either in memory or on disk, whole, and comes back before any write to it. An element's
/// tombstone comes back only for a delta that is older than it may be. A local write is never that,
/// so an element may be in memory while its old tombstone is still on disk.
///
/// Whatever brings a cell back may wait for the disk. To avoid that, prepare it first.
class Pager {
 public:
  using SharedPage = std::shared_ptr<const Page>;

  explicit Pager(Contents& contents) : contents_(contents) {}

  /// Until this is called, nothing is paged out. The stores must be empty.
  void use(PageStores stores);
  [[nodiscard]] bool has_stores() const { return tombstones_.store != nullptr; }
  /// If not, there is no need to prepare or to page in.
  [[nodiscard]] bool is_in_use() const { return tombstones_.is_in_use || expired_.is_in_use; }

  Shelf& tombstones() { return tombstones_; }
  Shelf& expired() { return expired_; }
  [[nodiscard]] const Shelf& tombstones() const { return tombstones_; }
  [[nodiscard]] const Shelf& expired() const { return expired_; }
  [[nodiscard]] std::size_t expired_in(Db db) const { return expired_in_[db]; }
  [[nodiscard]] const DeadlineHistogram& deadlines() const { return deadlines_; }

  /// Why the disk takes no more pages, if it does not.
  [[nodiscard]] std::optional<std::string> failure() const;

  // Out. The caller then drops the cells from memory.

  void put_tombstone(const Delta& tombstone, std::uint64_t list);
  void put_expired(Db db, std::string_view key, Milliseconds deadline, std::string_view bytes);

  /// A large key is copied in slices. This says whether the copy that was begun still holds.
  void begin_copy(Db db, std::string_view key);
  [[nodiscard]] bool is_copy_current() const { return copied_.has_value(); }
  void end_copy() { copied_.reset(); }

  // In.

  /// Whether a write to the key would not wait. If it would, the key has been sent for.
  bool prepare(Db db, std::string_view key);
  /// The same for a list of deltas, or its next few. Returns those that would, or "" if none.
  std::string prepare(DeltaReader deltas, std::size_t count = SIZE_MAX);
  /// Whether one of those is waiting for the disk, and so will get another turn without asking.
  [[nodiscard]] bool is_reading() const;

  /// Call it before a write to the key. Returns whether that has changed what is in memory.
  bool page_in(Db db, std::string_view key);
  /// Call it before the delta is merged.
  void page_in(const Delta& delta);
  /// Brings back this element's tombstone, if it is on disk.
  void page_in(Db db, std::string_view key, Place element);

  /// Removes a tombstone from disk, and does not merge it.
  std::optional<Page> take_tombstone(std::string_view name);

  /// A large key comes back in slices, and reads as missing throughout. It is pinned in memory
  /// until the write that it was prepared for, or for a few seconds if that never comes.
  [[nodiscard]] bool is_pinned(Db db, std::string_view key) const;
  [[nodiscard]] bool has_pinned_keys() const { return !returns_.empty(); }
  /// The key is all back.
  void unpin(Db db, std::string_view key);
  /// How many keys have been.
  [[nodiscard]] std::uint64_t unpinned() const { return unpinned_; }
  [[nodiscard]] bool has_partial_keys() const;
  /// Returns whether any of it was left.
  bool finish_return(Db db, std::string_view key);

  /// For a snapshot that is reading memory: from now on, each page that leaves the disk is added to
  /// these, for as long as they live. So are the keys that are partly back.
  void copy_returns_to(const std::shared_ptr<std::deque<SharedPage>>& pages);

  /// Waits until the stores have got somewhere, and takes their news.
  void wait();

  /// Does a slice of background work, and returns whether there is more to do at once.
  bool work(Milliseconds now);
  void clear();

 private:
  struct Return {
    SharedPage page;
    PageReader reader;
    std::optional<Milliseconds> done_at;
  };

  [[nodiscard]] bool is_in_memory(Db db, std::string_view key) const;
  [[nodiscard]] bool may_need_tombstone(const Delta& delta) const;
  [[nodiscard]] std::list<Return>::const_iterator find_return(Db db, std::string_view key) const;
  std::string_view name_of(Db db, std::string_view key, Place place = {});
  std::optional<Page> take(Shelf& shelf, std::string_view name);
  void begin_return(Page page);
  void merge(PageReader& reader, std::size_t count);
  void clear_if_unused(Milliseconds now);

  Contents& contents_;
  Shelf tombstones_;
  Shelf expired_;
  std::uint64_t latest_element_time_ = 0;  // Of the elements' tombstones.
  std::array<std::size_t, kDatabases> expired_in_{};
  DeadlineHistogram deadlines_;
  std::optional<std::pair<Db, std::string>> copied_;
  std::list<Return> returns_;
  std::uint64_t unpinned_ = 0;
  std::vector<std::weak_ptr<std::deque<SharedPage>>> snapshots_;
  Milliseconds next_clearing_ = 0;
  std::string name_;
};

}  // namespace joinery::keyspace
