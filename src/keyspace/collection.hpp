#pragma once

#include "keyspace/level.hpp"
#include "keyspace/ordered/sequence.hpp"
#include "keyspace/ranking.hpp"
#include "keyspace/split_table.hpp"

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
/// A small hash or set keeps its records end to end in one block, in the order in which they came.
/// Anything else has a table, in which the tombstones are dormant. An ordered kind keeps only its
/// tombstones there, and the rest in a `Sequence`.
class Collection {
 public:
  explicit Collection(Kind kind) : kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

  /// The elements that exist.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t records() const {
    return large_ ? large_->table.size() + (large_->sequence ? size_ : 0) : small_records_;
  }
  [[nodiscard]] std::size_t footprint() const;
  /// About how much of that is tombstones.
  [[nodiscard]] std::size_t dormant_footprint() const;
  /// No stamp here is later.
  [[nodiscard]] Stamp latest_stamp(const Writers& writers) const;
  [[nodiscard]] std::uint64_t latest_time() const { return latest_time_; }

  /// Blank if there is none.
  [[nodiscard]] Cell cell(std::string_view name, const Writers& writers) const;

  /// Of an ordered kind, it finds only a tombstone.
  [[nodiscard]] Record find(std::string_view name) const;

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

  /// Of a sorted set that has a record.
  [[nodiscard]] const Ranking& ranking() const { return *large_->ranking; }

  /// Of an ordered kind that has a record.
  [[nodiscard]] const Sequence& sequence() const { return *large_->sequence; }

  Change merge(std::string_view name, const Cell& cell, Context& context);

  /// Of an ordered kind: drops a cell that exists, and leaves no tombstone.
  void erase(std::string_view name);

  /// Drops an element's record, which is a tombstone.
  void forget(std::string_view name, const Writers& writers);

  // These three count in the collections after it.

  /// Whether a deletion of the key with this stamp is sure to leave nothing, or everything.
  [[nodiscard]] bool is_all_before(const Stamp& floor) const {
    return (large_ ? large_->latest <= floor : latest_time_ < floor.time) &&
           (!next || next->is_all_before(floor));
  }
  [[nodiscard]] bool is_all_after(const Stamp& floor) const {
    return earliest_time_ > floor.time && (!next || next->is_all_after(floor));
  }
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
    Stamp latest;
  };

  bool merge_cell(Cell& ours, const Cell& theirs, LamportClock& clock, std::string& joined) const;
  Change merge_ordered(std::string_view name, const Cell& cell, Context& context);
  [[nodiscard]] Cell cell_of(const Item& item, const Writers& writers) const;
  bool scan_ordered(CellCursor& cursor, std::size_t count, const Writers& writers,
                    CellVisitor visit) const;
  void note_stamps(const Cell& cell);
  Record store(std::string_view name, Record old, std::size_t old_size, const PackedRecord& packed,
               bool exists, Context& context);
  char* splice(Record old, std::size_t size);
  std::vector<char> enlarge(Context& context);

  std::vector<char> small_;  // Each record follows a byte that gives its size.
  std::unique_ptr<Large> large_;
  std::uint64_t earliest_time_ = UINT64_MAX;  // No stamp here is earlier.
  std::uint64_t latest_time_ = 0;             // No stamp here is later.
  std::uint32_t size_ = 0;
  std::uint8_t small_records_ = 0;
  Kind kind_;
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
void forget_element(std::unique_ptr<Collection>& first, Kind kind, std::string_view name,
                    const Writers& writers);

}  // namespace joinery::keyspace
