#pragma once

#include "keyspace/edits/overlaid_string.hpp"
#include "keyspace/elements.hpp"
#include "keyspace/open_batch.hpp"
#include "keyspace/paging/pager.hpp"

namespace joinery::keyspace {

/// One key as a client sees it now. Each write is a delta, merged here and added to the batch.
///
/// It borrows the name, and is valid until the key is changed through another. A write invalidates
/// what earlier reads returned, so none of that may be an argument to one.
class Key {
 public:
  Key(Contents& contents, OpenBatch& batch, Pager& pager, Milliseconds now, Db db,
      std::string_view name);

  [[nodiscard]] std::string_view name() const { return stored_.name(); }

  /// Its type, which for an overlay is the string. Nothing if the key reads as missing.
  [[nodiscard]] std::optional<Kind> kind() const;
  [[nodiscard]] bool exists() const { return kind().has_value(); }
  [[nodiscard]] std::optional<Milliseconds> deadline() const {
    return exists() ? own().deadline.value() : std::nullopt;
  }
  [[nodiscard]] std::uint64_t epoch() const { return stored_.state().number(); }

  /// The key's own cell and deadline, with expiry applied.
  [[nodiscard]] const TimedCell& own() const { return expired_ ? expired_->own : stored_.own(); }
  // What it reads as if it is a string; otherwise they are empty. Each is valid until the next.

  [[nodiscard]] Text text() const { return has_overlays() ? part(0, SIZE_MAX) : own().cell.text(); }
  [[nodiscard]] std::size_t text_size() const {
    return has_overlays() ? overlaid().size() : own().cell.text().view().size();
  }
  /// As much of that as there is.
  [[nodiscard]] Text part(std::size_t offset, std::size_t size) const;

  [[nodiscard]] bool has_overlays() const {
    return stored_.collections() != nullptr && collections() != nullptr &&
           is_overlay(collections()->kind());
  }
  [[nodiscard]] OverlaidString overlaid() const { return {own().cell, collections()}; }

  /// The cells that exist, of an ordered kind that is not the list.
  [[nodiscard]] const Sequence& sequence(Kind kind) const;
  [[nodiscard]] const Context& context() const { return context_; }

  [[nodiscard]] Elements elements(Kind kind) const {
    return {of_kind(collections(), kind), context_.writers};
  }

  /// Blank if there is none. It may be a tombstone, or hidden.
  [[nodiscard]] Cell cell(Place place) const;

  /// Brings the key's dormant state back from disk, and this place's, for `cell` and `epoch` to
  /// show.
  void page_in(Place place);

  [[nodiscard]] std::size_t footprint() const { return stored_.footprint(); }

  /// Null unless it is in the table of live keys.
  [[nodiscard]] Record live_record() const {
    return stored_.is_live() ? stored_.record() : Record();
  }

  /// Starts to load the place of an element that is about to be written.
  void prefetch(Place element) const;

  /// Replaces all that the key holds, and its deadline.
  void set(std::string_view value, std::optional<Milliseconds> deadline = {});
  void erase();

  /// Opens the next epoch, and returns its number.
  std::uint64_t reset();

  // The rest leave the deadline, and other elements, alone.

  void put(Place place, std::string_view value);
  void remove(Place place);

  /// The stamp for a write of several cells, or of one that keeps an earlier stamp. Those are then
  /// written with the `put` that takes one.
  Stamp begin_write();
  void put(Place place, std::string_view value, const Stamp& stamp);

  /// Writes over its string from this offset, after any zeros that it takes to get there. That is
  /// a write of the whole value, but a long one is mostly stored and sent as a `Splice`.
  void splice(std::size_t offset, std::string_view bytes);
  /// Whether it would be.
  [[nodiscard]] bool can_splice() const;

  /// Writes some bits of its string, all with one stamp.
  void set_bits(std::span<const BitPatch> bits);

  /// Adds to this node's slot.
  void add(Place place, const Amount& amount);

  /// Makes the cell read as `value`: by adding the difference if both are numbers that slots can
  /// hold, and otherwise by `put`.
  void count_to(Place place, std::string_view value);

  void set_deadline(std::optional<Milliseconds> deadline);

  /// Deletes what this node has seen of it, and no later write. The deadline stays, for any such.
  void evict();

  /// A deadline that has passed, and whose expiry is not written yet.
  [[nodiscard]] std::optional<Milliseconds> unwritten_expiry() const {
    return expired_ ? stored_.own().deadline.value() : std::nullopt;
  }

  /// Writes for real the expiry that reads have been applying, if the deadline has passed.
  void write_expiry();

  /// Counts and tells its expiry, if it is about to leave the live table by that.
  void note_expiry();

  /// Drops a tombstone that no write can contradict any more.
  void forget(Place place, const State& tombstone);

 private:
  // What an expiry that is not written yet leaves: only writes that were stamped after it.
  struct Expired {
    TimedCell own;
    Stamp stamp;
    std::optional<Remnant> remnant;
  };

  void apply_expiry();
  void page_in() {
    if (pager_.is_in_use() && pager_.page_in(stored_.db(), stored_.name())) reload();
  }
  void reload();
  [[nodiscard]] const Collection* collections() const;
  void write(Place place, const State& delta);
  void write_removal(Place place);
  void write_under_deadline(Place place, State& delta);
  void write_deadline(Deadline deadline) {
    write({}, deadline_delta(epoch(), std::move(deadline)));
  }
  [[nodiscard]] State deletion_at(const Stamp& stamp) const {
    return deletion(epoch(), stamp, context_.level);
  }
  void before_write();
  void before_removal();
  void remove_hidden();

  Contents& contents_;
  Context& context_ = contents_.context;
  OpenBatch& batch_;
  Pager& pager_;
  Milliseconds now_;
  StoredKey stored_;
  std::unique_ptr<Expired> expired_;
  mutable std::unique_ptr<std::string> composed_;  // What was last read through overlays.
};

}  // namespace joinery::keyspace
