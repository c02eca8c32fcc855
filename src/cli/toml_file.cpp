#include "cli/toml_file.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "cli/files.hpp"

#include <fmt/core.h>

namespace joinery::cli {
namespace {

using checker::InputError;

constexpr std::size_t kMaxDots = 8192;  // Each may be a level of nesting, and toml++ recurses.

}  // namespace

std::string text_in(const std::string& path, std::size_t limit) {
  std::string text =
      checker::at_place(place_of(path), [&] { return checker::read_input(path, limit); });
  if (text.find('\0') != std::string::npos)
    throw InputError(place_of(path) + ": is not text in UTF-8; save it as that");
  return text;
}

std::string place_in(const std::string& path, const toml::source_region& region) {
  return fmt::format("{}: line {}", place_of(path), region.begin.line);
}

toml::table parsed(const std::string& path, const std::string& text) try {
  if (std::cmp_greater(std::ranges::count(text, '.'), kMaxDots)) {
    throw InputError(fmt::format("{}: has more than {} dots", place_of(path), kMaxDots));
  }
  return toml::parse(text);
} catch (const toml::parse_error& error) {
  throw InputError(fmt::format("{}: is not TOML, as in name = \"a\": {}",
                               place_in(path, error.source()),
                               checker::printable(error.description())));
}

}  // namespace joinery::cli
