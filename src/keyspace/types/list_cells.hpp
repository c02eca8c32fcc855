#pragma once

// How a list's elements are cells.
//
// An element's name is its *position*, and positions sort as the list does. Its stamp is the one
// that made the position, for good: a removal and an `LSET` have that stamp too. So a removal beats
// every `LSET`, and the deletion of the key removes just the elements that were pushed before it.
//
// A position is a path in a tree, and an end mark. Each step goes left or right by a stamp and an
// index, and a later step goes further out. So a push is one step from the root, and needs no
// neighbour. An insertion takes one step from a neighbour, or from an ancestor of one.

#include <joinery/lamport_clock.hpp>

#include <optional>
#include <string>

namespace joinery::keyspace {

enum class Side : std::uint8_t { left, right };

namespace list_cells {

/// Of a command's element with this index.
std::string pushed_position(Side side, const Stamp& stamp, std::uint32_t index);

/// The shortest between two neighbours, for a stamp that is later than both of theirs.
std::string position_between(std::string_view before, std::string_view after, const Stamp& stamp);

/// Throws `DecodeError` if it is not a position.
Stamp stamp_of(std::string_view position);

/// A position in fewer bytes, if its first step was made near this time; and the inverse. Such
/// names do not sort.
std::string abbreviated(std::string_view position, std::uint64_t time);
std::string expanded(std::string_view abbreviation, std::uint64_t time);

/// Nothing if the element was inserted.
std::optional<Side> pushed_side(std::string_view position);

// Of two values at one position, the one whose bytes sort later wins. So a value begins with its
// version: nothing for the first, and the stamp of the `LSET` for a later one.

std::string first_value(std::string_view element);
std::string later_value(std::string_view element, std::string_view old_value, const Stamp& stamp);
inline bool is_first(std::string_view value) { return value.starts_with('\0'); }

/// Throws `DecodeError` if it is not such a value.
std::string_view element_in(std::string_view value);

}  // namespace list_cells
}  // namespace joinery::keyspace
