#pragma once

#include "keyspace/contents.hpp"
#include "keyspace/edits/splice.hpp"

#include <span>

namespace joinery::keyspace {

/// One key as it is stored, with no regard for the time. Every change to a key, local or not, is a
/// `merge` here, which also keeps the counts and indexes right.
///
/// It is valid until the key is changed through another, and it borrows the name.
class StoredKey {
 public:
  StoredKey(Contents& contents, Db db, std::string_view name);

  [[nodiscard]] Db db() const { return db_; }
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const TimedCell& own() const { return state_.state(); }

  /// While the key is rebuilding, they may still hold elements that a deletion has removed.
  [[nodiscard]] const Collection* collections() const { return collections_; }
  [[nodiscard]] bool has_content() const {
    return own().cell.exists() || first_with_elements(collections_) != nullptr;
  }

  /// Whether it was readable when deadlines last lapsed.
  [[nodiscard]] bool is_live() const { return found_.is_live; }
  /// Null if it is not in memory.
  [[nodiscard]] Record record() const { return found_.record; }
  /// Of its content. A deletion with this stamp leaves none.
  [[nodiscard]] Stamp latest_stamp() const;

  /// The bytes that its live content takes, without its place in the table.
  [[nodiscard]] std::size_t footprint() const;

  /// Looks it up again, after a change through another.
  void reload();

  /// What an expiry with this stamp would leave. If that has to be worked out, it is kept in
  /// `spare`.
  [[nodiscard]] const Collection* collections_after_expiry(const Stamp& expiry,
                                                           std::optional<Remnant>& spare) const;

  /// Returns whether it changed anything.
  bool merge(Place place, const State& delta) { return merge(place, delta, Source::write); }
  /// Merges a cell that was paged out. That is no news to watches or to eviction.
  void restore(Place place, const State& state) { merge(place, state, Source::page); }

  /// This deadline of its has passed, and is the next in the index to lapse.
  void lapse(const Due& due);

  /// Goes on with the rebuilding, if there is any, for about this many records.
  void extend_remnant(std::size_t count);

  /// Whether nothing has been written over this tombstone.
  [[nodiscard]] bool still_has(Place place, const State& tombstone) const;

  /// Drops the tombstone, if it still has it. A key's epoch stays.
  void forget(Place place, const State& tombstone);

  /// Removes a cell of an ordered kind, as merging its tombstone and forgetting that would.
  void erase(Place place);

  /// Folds its bit patches into its string, up to a stamp before which no write can arrive.
  void fold_patches(const Stamp& through);

  /// For one that has none, having been written before the eviction policy was set.
  void give_rating() {
    if (found_.record && !found_.record.rating()) save(share(), /*has_record_changed=*/true);
  }

  /// Takes all of the key out of memory.
  void drop();

 private:
  enum class Source : std::uint8_t { write, page, flush };  // Only the first is news.

  bool merge(Place place, const State& delta, Source source);
  // What the key adds to its database's counts and index.
  struct Share {
    std::size_t kinds = 0;
    std::size_t collection_bytes = 0;
    std::size_t live_extra_bytes = 0;
    std::size_t expiring_bytes = 0;
    std::size_t tombstones = 0;
    std::optional<Due> due;
    std::optional<Due> later_due;  // Of what the first one's expiry leaves.
    bool is_expiring = false;
    bool has_lapsed = false;
  };

  void take_from_flushed();
  bool merge_own(const State& delta);
  void announce(const State& delta, bool had_content);
  void note_new_key(const State& delta);
  Change merge_element(Place place, const State& delta);
  void replace_collections(std::unique_ptr<Collection> collections);
  void discard(std::unique_ptr<Collection> collections);
  void bury_if_last();

  bool merge_edit(Place place, const State& delta);
  bool merge_splice(const Splice& splice, const State& delta);
  void postpone_folding(const Deadline& arriving);
  void keep_losing_draft(const State& delta);
  std::span<char> value_of_at_least(std::size_t size);

  [[nodiscard]] const Stamp& floor() const { return own().cell.base.stamp(); }
  [[nodiscard]] bool is_large(const Collection& collections) const;
  [[nodiscard]] Remnant* remnant() const;
  void apply_floor();
  void review_remnant();
  Remnant& begin_remnant(const Stamp& floor);
  void drop_remnant();

  [[nodiscard]] std::optional<Due> due(const Deadline& deadline) const;
  [[nodiscard]] bool has_lapsed(const Deadline& deadline) const;
  [[nodiscard]] std::optional<Stamp> lapsed_expiry() const;
  [[nodiscard]] bool is_readable() const;
  void save(const Share& before, bool has_record_changed);
  void write_record(bool is_live, std::size_t zeros = 0);
  [[nodiscard]] Share share() const;
  void recount(const Share& before);
  void reindex(const std::optional<Due>& before, const std::optional<Due>& after);

  Contents& contents_;
  Database& database_;
  Db db_;
  std::string_view name_;
  Hash hash_;
  SplitTable::Found found_;
  std::size_t record_size_ = 0;
  Collection* collections_;  // The record owns them.
  State state_;
};

}  // namespace joinery::keyspace
