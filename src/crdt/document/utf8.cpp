#include "crdt/document/utf8.hpp"

#include <boost/locale/utf.hpp>

#include <algorithm>

namespace joinery::detail {

std::optional<std::size_t> count_code_points(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  std::size_t count = bytes.size();
  const char* end = bytes.data() + bytes.size();
  for (const char* next = bytes.data(); (next = std::find_if_not(next, end, is_ascii)) != end;) {
    const char* start = next;
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, end))) return std::nullopt;
    count -= static_cast<std::size_t>(next - start) - 1;
  }
  return count;
}

}  // namespace joinery::detail
