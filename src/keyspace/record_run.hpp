#pragma once

#include "keyspace/record.hpp"

#include <boost/container/static_vector.hpp>

namespace joinery::keyspace {

/// A small collection's records, end to end in one allocation, each after a byte that gives its
/// size. Any change may move them all.
class RecordRun {
 public:
  static constexpr std::size_t kMaxRecords = 128;
  static constexpr std::size_t kMaxRecordSize = 255;
  using Records = boost::container::static_vector<Record, kMaxRecords>;

  RecordRun() = default;
  RecordRun(const RecordRun&) = delete;
  RecordRun& operator=(const RecordRun&) = delete;
  ~RecordRun() { clear(); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t footprint() const { return slabs::capacity_for(used_); }

  /// How its records are packed. The base may be set while there are none.
  [[nodiscard]] RecordTimes times() const { return times_; }
  void set_base(std::uint64_t time) { times_.base = time; }

  /// The first that is wanted.
  [[nodiscard]] Record find(auto is_wanted) const {
    for (std::size_t at = 1; at < used_;) {
      const Record record(bytes_ + at);
      if (is_wanted(record)) return record;
      at += size_of(record) + 1;
    }
    return {};
  }

  [[nodiscard]] Record named(std::string_view name) const {
    return find([&](Record record) { return record.name() == name; });
  }

  void for_each(auto visit) const {
    std::ignore = find([&](Record record) {
      visit(record);
      return false;
    });
  }

  /// Those that are not tombstones, in order.
  [[nodiscard]] Records existing() const;

  /// Writes over `old`, or adds a record at the end if there is none. It must be within the limits.
  Record store(Record old, const PackedRecord& packed);
  void erase(Record record);
  void clear();

  /// Puts a record just before another, or at the end if that is null.
  void move_before(Record record, Record next);

 private:
  static std::size_t size_of(Record record) {
    return static_cast<std::uint8_t>(record.bytes()[-1]);
  }
  char* splice(const char* place, std::size_t removed, std::size_t added);

  char* bytes_ = nullptr;
  RecordTimes times_;
  std::uint16_t used_ = 0;
  std::uint8_t size_ = 0;
};

}  // namespace joinery::keyspace
