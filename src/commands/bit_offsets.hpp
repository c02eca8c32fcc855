#pragma once

#include "commands/call.hpp"
#include "commands/numbers.hpp"

namespace joinery::commands {

/// The offset of a bit, or of the first of a field of this width. For a field, "#2" means the third
/// of that width.
inline std::uint32_t bit_offset(const Call& call, std::size_t at, unsigned width = 0) {
  const bool counts_fields = width > 0 && call[at].starts_with('#');
  const std::int64_t number = to_integer(call[at].substr(counts_fields ? 1 : 0)).value_or(-1);
  constexpr const char* kInvalid = "ERR bit offset is not an integer or out of range";
  require(std::in_range<std::uint32_t>(number), kInvalid);
  const std::uint64_t offset = static_cast<std::uint64_t>(number) * (counts_fields ? width : 1);
  require(offset / 8 < call.host.max_request() && offset + std::max(width, 1U) - 1 <= UINT32_MAX,
          kInvalid);
  return static_cast<std::uint32_t>(offset);
}

/// Bits past the end are clear.
inline bool is_bit_set(std::string_view bytes, std::size_t offset) {
  return offset / 8 < bytes.size() &&
         (static_cast<std::uint8_t>(bytes[offset / 8]) & (0x80U >> (offset % 8))) != 0;
}

inline constexpr Event kBitsSet{EventClass::string, "setbit"};

}  // namespace joinery::commands
