#pragma once

#include "keyspace/element.hpp"
#include "keyspace/level.hpp"
#include "keyspace/ordered/sequence.hpp"
#include "keyspace/ranking.hpp"
#include "keyspace/record_run.hpp"
#include "keyspace/split_table.hpp"
#include "keyspace/stamp_bounds.hpp"

#include <memory>
#include <vector>

namespace joinery::keyspace {

/// What packing and merging need, and all of a keyspace's records share.
struct Context {
  Writers writers;
  LamportClock clock;
  std::uint64_t hash_seed = 0;
  Level level = Level::one;  ///< What local writes may use.
  bool is_alone = false;     ///< The cluster has no other member.
};

enum class Change : std::uint8_t {
  none,
  unseen,  ///< Stamps changed, and nothing that a client can read.
  seen,
};

/// How far a scan of a collection's cells has come.
struct CellCursor {
  struct Names {
    std::string next;
    std::string last;  ///< Of those that there were at first, so that pushes cannot outrun it.
  };

  std::optional<Names> ordered;
  bool is_past_ordered = false;
  Cursor cursor = 0;
};

/// A key's cells of one kind, tombstones included.
///
/// A *small* one is a `RecordRun`: a sorted set's and a list's in order, and any other's as they
/// came. A *large* one has a table, in which the tombstones are dormant. A large one of an ordered
/// kind keeps only its tombstones there, and the rest in a `Sequence`. Of the ordered kinds, only a
/// list can be small.
class Collection {
 public:
  explicit Collection(Kind kind) : kind_(kind) {}

  static void* operator new(std::size_t size) { return slabs::allocate(size); }
  static void operator delete(void* place) {
    slabs::release(static_cast<char*>(place), sizeof(Collection));
  }

  [[nodiscard]] Kind kind() const { return kind_; }

  /// The elements that exist.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t records() const {
    return large_ ? large_->table.size() + (large_->sequence ? size_ : 0) : small_.size();
  }
  [[nodiscard]] std::size_t footprint() const;
  /// About how much of that is tombstones.
  [[nodiscard]] std::size_t dormant_footprint() const;
  /// A large one keeps them, and a small one is read whole for them.
  [[nodiscard]] StampBounds stamps(const Writers& writers) const;

  /// Blank if there is none.
  [[nodiscard]] Cell cell(std::string_view name, const Writers& writers) const;

  /// Of an ordered kind, only a tombstone is sure to be found: use `cell`. A small list's record
  /// has an abbreviated name, and no stamp.
  [[nodiscard]] Record find(std::string_view name) const;
  [[nodiscard]] bool has_tombstone(std::string_view name, const Cell& tombstone,
                                   const Writers& writers) const;

  /// Reads one of its records. Not of an ordered kind.
  [[nodiscard]] Element element(Record record, const Writers& writers) const {
    return {record, writers, times()};
  }

  /// As `Table::scan`, of the elements that exist. A small one is visited whole.
  // NOLINTNEXTLINE(*-nodiscard): a whole scan has nowhere to go on.
  Cursor scan(Cursor from, std::size_t count, absl::FunctionRef<void(Record)> visit) const;

  /// Visits about `count` more cells, tombstones too, and returns whether any are left. A whole
  /// scan visits, perhaps twice, each cell that was not written meanwhile.
  using CellVisitor = absl::FunctionRef<void(std::string_view name, const Cell&)>;
  bool scan_cells(CellCursor& cursor, std::size_t count, const Writers& writers,
                  CellVisitor visit) const;

  /// An element that exists. There must be one.
  [[nodiscard]] Record any(Random& random) const;

  /// Null if it is small.
  [[nodiscard]] const SplitTable* table() const { return large_ ? &large_->table : nullptr; }

  // Of a sorted set: as in `Ranking`.

  [[nodiscard]] std::size_t count_before(Ranking::Test is_before, const Writers& writers) const;
  void visit_ranks(std::size_t begin, std::size_t end, bool reversed, const Writers& writers,
                   Ranking::Visitor visit) const;

  // Of an ordered kind: as in `Sequence`.

  void visit_from(std::size_t rank, Direction direction, Sequence::Visitor visit) const;
  void visit_values(std::size_t rank, std::size_t count,
                    absl::FunctionRef<void(std::string_view)> visit) const;

  /// Of an ordered kind that is not the list.
  [[nodiscard]] const Sequence& sequence() const { return *large_->sequence; }

  /// The name must not be borrowed from this collection, whose records may move.
  Change merge(std::string_view name, const Cell& cell, Context& context);

  /// Of an ordered kind: drops a cell that exists, and leaves no tombstone.
  void erase(std::string_view name);

  /// Drops an element's record, which is a tombstone.
  void forget(std::string_view name);

  // These two count in the collections after it.

  [[nodiscard]] StampBounds all_stamps(const Writers& writers) const;
  [[nodiscard]] std::size_t all_records() const {
    return records() + (next ? next->all_records() : 0);
  }

  /// As `Table::shed`.
  bool shed();

  /// Concurrent writes may leave one of a later kind under the same key.
  std::unique_ptr<Collection> next;

 private:
  struct Large {
    SplitTable table;
    std::unique_ptr<Ranking> ranking;
    std::unique_ptr<Sequence> sequence;
    StampBounds stamps;
  };

  [[nodiscard]] RecordTimes times() const { return small_.times(); }
  bool merge_cell(Cell& ours, const Cell& theirs, LamportClock& clock, std::string& joined) const;
  [[nodiscard]] Change change_from(bool existed, double old_score, const Cell& cell) const;
  [[nodiscard]] double score_of(const Cell& cell) const {
    return kind_ == Kind::zset ? cell.score() : 0;
  }
  [[nodiscard]] Cell cell_in(Record record, std::string_view name, const Writers& writers) const;
  Change merge_large(std::string_view name, const Cell& cell, Context& context);

  std::optional<Change> merge_small(std::string_view name, const Cell& cell, Context& context);
  void move_into_order(Record record, std::string_view name, double score, const Writers& writers);
  [[nodiscard]] std::string_view small_name(std::string_view name, std::string& abbreviation) const;
  [[nodiscard]] Record find_small(std::string_view name) const;
  void visit_small(const Writers& writers, CellVisitor visit) const;
  [[nodiscard]] std::string small_position(Record record) const;
  void enlarge(Context& context);

  Change merge_ordered(std::string_view name, const Cell& cell, Context& context);
  [[nodiscard]] Cell cell_of(const Item& item, const Writers& writers) const;
  bool scan_ordered(CellCursor& cursor, std::size_t count, const Writers& writers,
                    CellVisitor visit) const;

  std::unique_ptr<Large> large_;
  [[no_unique_address]] RecordRun small_;  // The next two lie in its padding.
  Kind kind_;
  std::uint32_t size_ = 0;
};

/// The one of a key's collections that shows, unless a string hides it.
inline const Collection* first_with_elements(const Collection* collection) {
  while (collection != nullptr && collection->size() == 0) collection = collection->next.get();
  return collection;
}

inline const Collection* of_kind(const Collection* collection, Kind kind) {
  while (collection != nullptr && collection->kind() != kind) collection = collection->next.get();
  return collection;
}

/// Adds one, in order of kind, if there is none.
Collection& add_kind(std::unique_ptr<Collection>& first, Kind kind);

/// Drops an element's tombstone if there is one, and its collection if that leaves it no record.
void forget_element(std::unique_ptr<Collection>& first, Kind kind, std::string_view name);

}  // namespace joinery::keyspace
