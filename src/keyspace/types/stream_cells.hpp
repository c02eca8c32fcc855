#pragma once

// How a stream is cells. A name begins with a letter for its part, so the entries come last, in
// order of id. docs/contributing/formats.md has the layout.

#include "keyspace/bytes.hpp"
#include "keyspace/deadline.hpp"

#include <span>

namespace joinery::keyspace {

struct StreamId {
  std::uint64_t milliseconds = 0;
  std::uint64_t sequence = 0;

  static constexpr StreamId max() { return {UINT64_MAX, UINT64_MAX}; }

  /// There must be one.
  [[nodiscard]] StreamId next() const {
    return {milliseconds + (sequence == UINT64_MAX ? 1 : 0), sequence + 1};
  }
  [[nodiscard]] StreamId previous() const {
    return {milliseconds - (sequence == 0 ? 1 : 0), sequence - 1};
  }

  friend auto operator<=>(const StreamId&, const StreamId&) = default;
};

namespace stream_cells {

enum class Part : char {
  cursor = 'c',   ///< How far a group has delivered one writer's entries.
  deleted = 'd',  ///< How many entries one writer has removed.
  group = 'g',    ///< One writer's creation of a group.
  pending = 'p',  ///< An entry that a group has delivered, and that is not acknowledged.
  restart = 'r',  ///< The last `XGROUP SETID` of a group.
  summary = 's',
  consumer = 'u',
  entry = 'x',
};

inline Part part_named(std::string_view name) { return static_cast<Part>(name[0]); }

/// The start of the names of that part, or of those that belong to one group.
std::string prefix_of(Part part);
std::string prefix_of(Part part, std::string_view group);

/// Of a cell that belongs to one.
inline std::string_view group_in(std::string_view name) {
  return ByteReader(name.substr(1)).sized();
}

/// An entry's and a pending entry's names end with the id.
std::string with_id(std::string prefix, StreamId id);
StreamId id_in(std::string_view name);

// The values. Reading one throws `DecodeError`, and the result borrows from it.

/// What the entries that are left do not tell.
struct Summary {
  StreamId last;  ///< Unless there is a later entry.
  StreamId last_deleted;
  std::uint64_t added_offset = 0;  ///< What `XSETID` has made of the count of entries added.

  [[nodiscard]] std::string bytes() const;
  static Summary read(std::string_view value);
};

/// A creation or a restart has where the group starts, and a cursor the last entry that it stands
/// for.
struct Progress {
  StreamId id;
  std::optional<std::uint64_t> entries_read;

  [[nodiscard]] std::string bytes() const;
  static Progress read(std::string_view value);
};

struct Pending {
  std::string_view consumer;
  Milliseconds delivered_at = 0;
  std::uint64_t deliveries = 1;

  [[nodiscard]] std::string bytes() const;
  static Pending read(std::string_view value);
};

/// Of a count of deleted entries, or of the time at which a consumer was last seen.
std::string number_bytes(std::uint64_t number);
inline std::uint64_t read_number(std::string_view value) { return ByteReader(value).varint(); }

/// An entry's has its fields' names, which neighbours mostly share, and then their values.
struct Fields {
  std::string_view heading;  ///< The number of fields, and each name as a string.
  std::string_view values;

  /// The words are names and values by turns.
  static std::string bytes(std::span<const std::string_view> words);
  static Fields read(std::string_view value);

  [[nodiscard]] std::size_t size() const { return ByteReader(heading).varint(); }

  void for_each_word(const auto& visit) const {
    ByteReader names(heading);
    ByteReader rest(values);
    for (std::uint64_t left = names.varint(); left > 0; --left) {
      visit(names.sized());
      visit(rest.sized());
    }
  }
};

/// Empty unless the cell is an entry.
inline std::string_view heading_of(std::string_view name, std::string_view value) {
  return part_named(name) == Part::entry ? Fields::read(value).heading : "";
}

/// Throws `DecodeError` unless it is one of all those cells.
void validate(std::string_view name, std::optional<std::string_view> value);

}  // namespace stream_cells
}  // namespace joinery::keyspace
