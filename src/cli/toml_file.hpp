#pragma once

// Each of these throws `InputError`.

#include <toml++/toml.h>

#include <string>

namespace joinery::cli {

inline constexpr std::size_t kMaxConfig = 262'144;

/// A file's text, of at most `limit` bytes. An error names the file.
std::string text_in(const std::string& path, std::size_t limit);

/// Parses `text` as TOML. The path is only for messages.
toml::table parsed(const std::string& path, const std::string& text);

/// The file's name and a line, for a message.
std::string place_in(const std::string& path, const toml::source_region& region);

}  // namespace joinery::cli
