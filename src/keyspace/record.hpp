#pragma once

#include "keyspace/packing.hpp"
#include "keyspace/slabs.hpp"

#include <cstddef>
#include <string_view>

namespace joinery::keyspace {

class Collection;

/// How much a key is used. See `Usage`.
using Rating = std::uint32_t;

/// How a record writes the times of its stamps: whole, or as their distances from a base. Cells
/// that were written together then need a byte each.
struct RecordTimes {
  char* put(char* out, std::uint64_t time) const;
  std::uint64_t take(ByteReader& in) const;

  std::uint64_t base = 0;  ///< 0 for none.
};

/// Points at a key or an element in memory: its name, a key's collections and rating if it has any,
/// and its packed state, all in one run of bytes. A 16-byte key with a 16-byte value takes 44.
class Record {
 public:
  Record() = default;
  explicit Record(char* bytes) : bytes_(bytes) {}

  explicit operator bool() const { return bytes_ != nullptr; }
  [[nodiscard]] char* bytes() const { return bytes_; }

  [[nodiscard]] std::string_view name() const {
    ByteReader in = ByteReader::trusting(bytes_);
    return in.take(in.varint() / kNameUnit);
  }

  [[nodiscard]] Collection* collections() const {
    Collection* first = nullptr;
    if (has_collections()) std::memcpy(static_cast<void*>(&first), name().end(), sizeof(void*));
    return first;
  }

  [[nodiscard]] std::optional<Rating> rating() const {
    if (!has_rating()) return std::nullopt;
    Rating rating = 0;
    std::memcpy(&rating, packed() - sizeof(rating), sizeof(rating));
    return rating;
  }
  /// It must have one.
  void set_rating(Rating rating) const {
    std::memcpy(bytes_ + (packed() - bytes_) - sizeof(rating), &rating, sizeof(rating));
  }

  /// Whether its own cell does.
  [[nodiscard]] bool exists() const {
    return (static_cast<std::uint8_t>(*packed()) & (Has::kValue | Has::kSlots)) != 0;
  }

  /// What its register holds, which must be something.
  [[nodiscard]] std::string_view value() const {
    return ByteReader::trusting(packed() + 1).sized();
  }

  /// The state borrows its value from the record. `size` is set to the record's.
  [[nodiscard]] State state(const Writers& writers, std::size_t* size = nullptr,
                            RecordTimes times = {}) const;

  /// Not of a record in a `RecordRun`, whose times are relative.
  [[nodiscard]] std::size_t size() const;

  friend bool operator==(Record, Record) = default;

 private:
  friend class PackedRecord;

  // These share a number with the name's length.
  static constexpr unsigned kHasCollections = 1;
  static constexpr unsigned kHasRating = 2;
  static constexpr unsigned kNameUnit = 4;

  [[nodiscard]] bool has(unsigned part) const {
    return (static_cast<std::uint8_t>(*bytes_) & part) != 0;
  }
  [[nodiscard]] bool has_collections() const { return has(kHasCollections); }
  [[nodiscard]] bool has_rating() const { return has(kHasRating); }
  [[nodiscard]] const char* packed() const {
    return name().end() + (has_collections() ? sizeof(void*) : 0) +
           (has_rating() ? sizeof(Rating) : 0);
  }

  char* bytes_ = nullptr;
};

/// What a record is to hold.
class PackedRecord {
 public:
  PackedRecord(std::string_view name, Collection* collections, const State& state, Writers& writers,
               const std::optional<Rating>& rating = std::nullopt, RecordTimes times = {});

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Puts this many zeros after the register's value, which must be something.
  void pad(std::size_t zeros);

  /// `place` may be the record from which the name and the value are borrowed.
  void write(char* place) const;

 private:
  std::string_view name_;
  Collection* collections_;
  bool has_pointer_;
  std::optional<Rating> rating_;
  Packed packed_;
  std::size_t size_;
  std::size_t zeros_ = 0;
};

}  // namespace joinery::keyspace
