#pragma once

// Lists and texts, as sequences of elements. A text's elements are its code points.

#include "check/update.hpp"

#include <optional>
#include <string>
#include <vector>

namespace joinery::checker {

enum class SequenceForm : std::uint8_t { list, text };

using Elements = std::vector<Value>;

/// Nothing if the read is not an array, or not a string.
std::optional<Elements> elements_of(SequenceForm form, const Value& read);
Value read_of(SequenceForm form, const Elements& elements);

/// An update of either form.
struct Edit {
  enum class Kind : std::uint8_t { insert, erase, move };

  Edit(SequenceForm form, const Update& update);

  /// Whether its indexes are in range for a sequence of that size.
  [[nodiscard]] bool fits(std::size_t size) const;
  /// It must fit.
  [[nodiscard]] Elements applied_to(Elements elements) const;

  Kind kind = Kind::insert;
  std::size_t index = 0;
  std::size_t count = 1;  ///< Of the elements from `index` on that it erases or moves.
  std::size_t to = 0;     ///< Where a move leaves its element.
  Elements inserted;
};

}  // namespace joinery::checker
