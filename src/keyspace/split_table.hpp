#pragma once

#include "keyspace/table.hpp"

namespace joinery::keyspace {

/// Records by name, in two tables. Those that a client can read are *live*. The rest, tombstones
/// and expired keys, are *dormant*: merges need them, and reads never have to pass over them.
class SplitTable {
 public:
  struct Found {
    Record record;
    bool is_live = false;
  };

  explicit SplitTable(std::uint64_t seed) : live_(seed) {}

  [[nodiscard]] Hash hash(std::string_view name) const { return live_.hash(name); }
  [[nodiscard]] const Table& live() const { return live_; }
  [[nodiscard]] std::size_t size() const {
    return live_.size() + (dormant_ ? dormant_->size() : 0);
  }
  [[nodiscard]] std::size_t footprint() const { return live_.footprint() + dormant_footprint(); }
  [[nodiscard]] std::size_t dormant_footprint() const {
    return dormant_ ? sizeof(Table) + dormant_->footprint() : 0;
  }

  /// By name, or by a test.
  template <class Wanted>
  [[nodiscard]] Found find(Hash hash, const Wanted& wanted) const {
    if (const Record record = live_.find(hash, wanted)) return {record, true};
    return {dormant_ ? dormant_->find(hash, wanted) : Record()};
  }

  /// As in `Table`.
  Record store(Hash hash, Found old, std::size_t old_size, const PackedRecord& packed,
               bool is_live);
  void erase(Hash hash, Found found, std::size_t size);
  bool shed() { return live_.shed() || (dormant_ && dormant_->shed()); }
  void prefetch_place(Hash hash) const;
  void prefetch_record(Hash hash) const;

  /// Makes a live record dormant, or a dormant one live. It stays where it is in memory.
  Found change_side(Hash hash, Found found, std::size_t size);

  /// As `Table::scan`, of both tables, even while records move between them. It may visit a record
  /// twice.
  [[nodiscard]] Cursor scan_all(Cursor from, std::size_t count,
                                absl::FunctionRef<void(Record)> visit) const;

  /// Takes all the live records out at once.
  Table take_live() { return std::exchange(live_, Table(live_.seed())); }

  /// Takes one of those back, as dormant.
  void take_back(Table& from, Hash hash, Record record, std::size_t size) {
    from.move_to(side(false), hash, record, size);
  }

 private:
  [[nodiscard]] Cursor end_of_step(Cursor from, std::size_t count) const;
  Table& side(bool is_live);
  void drop_empty_side();

  Table live_;
  std::unique_ptr<Table> dormant_;  // Most collections have none.
};

}  // namespace joinery::keyspace
