#pragma once

// Union, intersection and difference, of sets and of sorted sets.

#include "commands/call.hpp"

#include <vector>

namespace joinery::commands {

enum class Operation : std::uint8_t { unite, intersect, subtract };

/// A key whose elements take part.
struct Operand {
  Key key;
  double weight = 1;

  [[nodiscard]] Elements elements() const { return key.elements(key.kind().value_or(Kind::set)); }
};

/// These keys, each of which must be a set, of the other kind given, or missing.
std::vector<Operand> operands(const Call& call, std::size_t first, std::size_t count, Kind other);

/// The elements of the result, at most `limit` of them, which borrow from the operands.
std::vector<std::string_view> combine(Operation operation, const std::vector<Operand>& operands,
                                      std::size_t limit = SIZE_MAX);

/// Reads `[LIMIT n]` from here to the end. 0 is none.
std::size_t cardinality_limit(const Call& call, std::size_t from);

}  // namespace joinery::commands
