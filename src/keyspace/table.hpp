#pragma once

#include "keyspace/record.hpp"

#include <absl/functional/function_ref.h>

#include <memory>
#include <random>
#include <vector>

namespace joinery::keyspace {

using Hash = std::uint64_t;
using Random = std::mt19937_64;

/// A place in the order of hashes. 0 is both the start and the end.
///
/// It is a hash with its bits reversed. Only a hash's top bits matter, so a cursor is a small
/// number: below 2^32 up to about 100 million records. Clients often keep one in a double, or in 32
/// bits.
using Cursor = std::uint64_t;

/// The one at which a scan would stop first.
Cursor nearer(Cursor a, Cursor b);

/// Records by name, which it owns. It grows without a pause, and a cursor stays valid throughout.
///
/// The top bits of a hash pick a segment, of at most a few thousand records; a full one splits in
/// two. The next 16 bits, the tag, share a word with the record's address. A segment keeps its
/// words in order of tag, each at or after a home in proportion to its tag. So the whole table is
/// in order of hash, and a cursor is a place in that order.
class Table {
 public:
  explicit Table(std::uint64_t seed = 0);
  Table(Table&& other) noexcept;
  Table& operator=(Table&& other) noexcept;
  ~Table();

  [[nodiscard]] Hash hash(std::string_view name) const;
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Bytes allocated, for the records too.
  [[nodiscard]] std::size_t footprint() const { return footprint_; }

  [[nodiscard]] Record find(Hash hash, std::string_view name) const;
  [[nodiscard]] Record find(Hash hash, absl::FunctionRef<bool(Record)> is_wanted) const;

  /// Writes over `old`, of `old_size` bytes, or adds a record if there is none.
  Record store(Hash hash, Record old, std::size_t old_size, const PackedRecord& packed);
  void erase(Hash hash, Record record, std::size_t size);

  /// The record stays where it is in memory.
  void move_to(Table& other, Hash hash, Record record, std::size_t size);

  /// Frees a few thousand records, and returns false if none was left. After the first call the
  /// table can only be shed further, or destroyed.
  bool shed();

  /// Visits about `count` records, and returns where to go on. A whole scan visits once each record
  /// that was there throughout. `visit` must not change the table. It also stops once it has
  /// passed `until`.
  // NOLINTNEXTLINE(*-nodiscard): a whole scan has nowhere to go on.
  Cursor scan(Cursor from, std::size_t count, absl::FunctionRef<void(Record)> visit,
              Cursor until = 0) const;

  /// Any of the wanted records, each about as likely as another.
  [[nodiscard]] Record any(Random& random, absl::FunctionRef<bool(Record)> is_wanted) const;

  /// A lookup misses the cache twice. These start each load ahead of it, in this order.
  void prefetch_place(Hash hash) const;
  void prefetch_record(Hash hash) const;

 private:
  struct Segment;

  [[nodiscard]] Segment& segment_of(Hash hash) const;
  void insert(Hash hash, Record record);
  void remove(Hash hash, Record record, std::size_t size);
  void resize(Segment& segment, const std::vector<std::uint64_t>& words);
  void split(Hash hash);

  std::uint64_t seed_;
  std::vector<std::unique_ptr<Segment>> segments_;
  std::vector<Segment*> directory_;  // By the top `depth_` bits of a hash.
  unsigned depth_ = 0;
  std::size_t size_ = 0;
  std::size_t footprint_ = 0;
};

}  // namespace joinery::keyspace
