# Writes OUTPUT, which defines joinery::PART::embedded for FILES. See joinery_embed.

set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "  if (path == \"${path}\") return \"${escaped}\"sv;\n")
endforeach()

file(WRITE ${OUTPUT} "#include <stdexcept>
#include <string>
#include <string_view>

namespace joinery::${PART} {

std::string_view embedded(std::string_view path) {
  using namespace std::literals;
${entries}  throw std::logic_error(std::string(path) + \" is not built into the program\");
}

}
")
