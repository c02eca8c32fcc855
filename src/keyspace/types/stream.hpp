#pragma once

#include "keyspace/key.hpp"
#include "keyspace/types/stream_cells.hpp"

namespace joinery::keyspace {

/// A key as a stream. The key must be one, or missing. `Group` has its consumer groups.
class Stream {
 public:
  /// It borrows its fields until the key changes.
  struct Entry {
    StreamId id;
    stream_cells::Fields fields;
  };

  /// Returns whether to go on.
  using Visitor = absl::FunctionRef<bool(const Entry&)>;

  explicit Stream(Key& key) : key_(key) {}

  [[nodiscard]] Key& key() const { return key_; }
  [[nodiscard]] const Sequence& cells() const { return key_.sequence(Kind::stream); }

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t count_before(StreamId id) const;
  /// The greatest id that it has had.
  [[nodiscard]] StreamId last_id() const;
  [[nodiscard]] StreamId last_deleted_id() const { return summary().last_deleted; }
  /// An entry that two sites remove at once counts twice.
  [[nodiscard]] std::uint64_t entries_added() const {
    return size() + deleted() + summary().added_offset;
  }

  [[nodiscard]] std::optional<Entry> find(StreamId id) const;
  /// The first in that direction.
  [[nodiscard]] std::optional<Entry> outermost(Direction direction) const;
  /// Begins with this id, or else with the next in that direction.
  void visit_from(StreamId id, Direction direction, Visitor visit) const;

  /// The least id above the last with these milliseconds, or with later ones if it `may_be_later`.
  /// In a cluster, its sequence number ends in nine digits that stand for this writer.
  [[nodiscard]] std::optional<StreamId> next_id(std::uint64_t milliseconds,
                                                bool may_be_later) const;

  /// Makes it exist, if it does not.
  void create();
  void add(StreamId id, std::span<const std::string_view> words);
  /// Returns whether it was there.
  bool remove(StreamId id);
  /// There must be so many.
  void remove_first(std::size_t count);
  void set_last_id(StreamId id, std::optional<std::uint64_t> entries_added,
                   std::optional<StreamId> last_deleted);

 private:
  [[nodiscard]] stream_cells::Summary summary() const;
  [[nodiscard]] std::uint64_t deleted() const;
  void write(const stream_cells::Summary& summary);
  void count_deleted(std::size_t more);

  Key& key_;
};

}  // namespace joinery::keyspace
