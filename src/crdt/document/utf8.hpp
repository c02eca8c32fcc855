#pragma once

#include <joinery/change.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace joinery::detail {

using Unit = std::size_t Extent::*;

inline Extent operator+(const Extent& a, const Extent& b) {
  return {a.code_points + b.code_points, a.bytes + b.bytes, a.utf16 + b.utf16};
}
inline Extent operator-(const Extent& a, const Extent& b) {
  return {a.code_points - b.code_points, a.bytes - b.bytes, a.utf16 - b.utf16};
}

/// Nothing if the bytes are not UTF-8.
std::optional<std::size_t> count_code_points(std::string_view bytes);

/// The shortest start of valid UTF-8 that has `amount` of the unit, or all of it.
inline Extent leading(std::string_view text, std::size_t amount, Unit unit = &Extent::code_points) {
  Extent taken;
  while (taken.*unit < amount && taken.bytes < text.size()) {
    const auto lead = static_cast<unsigned char>(text[taken.bytes]);
    if (lead < 0x80) {
      taken = taken + Extent{1, 1, 1};
    } else {
      taken = taken + (lead < 0xF0 ? Extent{1, lead < 0xE0 ? 2U : 3U, 1} : Extent{1, 4, 2});
    }
  }
  return taken;
}

/// The first `count` of the `length` code points that the text has. ASCII needs no scan.
inline Extent first_of(std::string_view text, std::size_t length, std::size_t count) {
  return text.size() == length ? Extent{count, count, count} : leading(text, count);
}

}  // namespace joinery::detail
