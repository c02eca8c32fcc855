#pragma once

#include "keyspace/key.hpp"

#include <span>

namespace joinery::keyspace {

/// Since 1970. Stamps are in this unit too, unless the clock is logical.
using Nanoseconds = std::uint64_t;

enum class ClockMode : std::uint8_t { hybrid, logical };

struct Statistics {
  std::size_t keys = 0;  ///< Expired ones count until their expiry is written.
  std::size_t deadlines = 0;
  std::size_t tombstones = 0;
  std::size_t conflicts = 0;
  std::size_t bytes = 0;
};

/// One node's keys. It does no I/O and reads no clock: it is told the time, and what is written to
/// it comes out as lists of deltas, which any keyspace can merge in any order.
class Keyspace {
 public:
  /// A secret seed keeps clients from choosing keys that collide.
  explicit Keyspace(const ReplicaId& writer, ClockMode mode = ClockMode::hybrid,
                    std::uint64_t seed = 0);
  Keyspace(const Keyspace&) = delete;
  Keyspace& operator=(const Keyspace&) = delete;

  void set_time(Nanoseconds now) { now_ = now; }
  [[nodiscard]] Nanoseconds time() const { return now_; }
  [[nodiscard]] Milliseconds now() const { return static_cast<Milliseconds>(now_ / 1'000'000); }
  [[nodiscard]] ClockMode clock_mode() const { return mode_; }
  LamportClock& clock() { return contents_.context.clock; }

  /// Later writes are stamped with this.
  void write_as(const ReplicaId& writer);

  Random& random() { return random_; }
  Watches& watches() { return contents_.watches; }

  Key key(Db db, std::string_view name) { return {contents_, batch_, now(), db, name}; }

  /// Starts loading these keys into the processor's cache, and any of these elements, which are
  /// one for each key.
  void prefetch(Db db, std::span<const std::string_view> names,
                std::span<const std::string_view> elements = {}) const;

  /// As `Table::scan`, of the keys that exist.
  Cursor scan(Db db, Cursor from, std::size_t count,
              absl::FunctionRef<void(std::string_view name, Kind kind)> visit);
  std::optional<std::string> any_key(Db db);

  /// Erases every key that this node holds.
  void flush(Db db);

  /// How many keys exist. It takes time in proportion to those whose expiry is not yet written.
  std::size_t size(Db db);

  [[nodiscard]] Statistics statistics(Db db) const;
  [[nodiscard]] Statistics statistics() const;

  /// What has been written here and not yet taken.
  OpenBatch& batch() { return batch_; }

  /// Merges a list of deltas. Throws `DecodeError`, by when some may have been merged.
  void merge(std::string_view deltas);

  /// Writes the expiry of some keys whose deadlines are before `horizon`, and have passed. Returns
  /// whether more are left.
  bool expire(Milliseconds horizon);

  /// Stands for the tombstones that there are now. Nothing if there are none.
  std::optional<std::uint64_t> mark_tombstones();

  /// Drops some of those tombstones, and returns false if none was left. No write that is older
  /// than they are may be merged afterwards.
  bool forget(std::uint64_t mark);

  /// While tombstones wait, drops some notes of those that have been written over. Returns whether
  /// there was any need.
  bool tidy_tombstones();

  /// Drops everything, leaving no tombstone. The clock stays.
  void clear();

 private:
  friend class Snapshot;

  template <class Visit>
  void for_each_prefetched(std::string_view deltas, Visit visit) const;
  std::optional<Kind> kind_of(Db db, Record record);
  [[nodiscard]] Record record_due(Db db, const Due& due) const;

  ClockMode mode_;
  Nanoseconds now_ = 0;
  Random random_;
  Contents contents_;
  OpenBatch batch_{contents_};
};

}  // namespace joinery::keyspace
