#include "crdt/document/utf8.hpp"

#include <boost/locale/utf.hpp>

namespace joinery::detail {

std::optional<std::size_t> count_code_points(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  std::size_t count = 0;
  for (const char *next = bytes.data(), *end = next + bytes.size(); next != end; ++count) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, end))) return std::nullopt;
  }
  return count;
}

}  // namespace joinery::detail
