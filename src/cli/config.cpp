#include "cli/config.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "cli/files.hpp"
#include "cli/toml_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace joinery::cli {
namespace {

using checker::InputError;

constexpr std::size_t kMaxSecret = 4096;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string text_of(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return std::to_string(number->get());
  if (const auto* flag = value.as_boolean()) return flag->get() ? "true" : "false";
  throw InputError("a value is a string, a whole number, true or false");
}

std::vector<std::string> values_of(const toml::node& node) {
  std::vector<std::string> values;
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) values.push_back(text_of(element));
  } else if (const toml::table* table = node.as_table()) {
    for (const auto& [name, value] : *table)
      values.push_back(fmt::format("{}={}", name.str(), text_of(value)));
  } else {
    values.push_back(text_of(node));
  }
  return values;
}

std::string with_dashes(std::string_view key) {
  std::string dashed(key);
  std::ranges::replace(dashed, '_', '-');
  return dashed;
}

// toml++ counts lines and code points from 1, after any byte order mark.
std::size_t offset_of(toml::source_position position, std::string_view text) {
  std::size_t offset = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (; position.line > 1; --position.line) offset = text.find('\n', offset) + 1;
  for (; position.column > 1 && offset < text.size(); --position.column) {
    ++offset;
    while (offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80)
      ++offset;
  }
  return offset;
}

std::string literal_of(const ConfigChange& change) {
  if (change.is_number) return *change.value;
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(*change.value),
                                 toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

void apply(const ConfigChange& change, const toml::table& table, std::string& text) {
  std::size_t first_table = text.size();  // A key after that would belong to it.
  for (const auto& [key, value] : table) {
    const std::size_t start = offset_of(value.source().begin, text);
    if (value.is_table() && text[start] == '[') first_table = std::min(first_table, start);
    if (with_dashes(key) != change.key && with_dashes(key) != change.other_key) continue;
    const std::size_t from = change.value ? start : offset_of(key.source().begin, text);
    text.replace(from, offset_of(value.source().end, text) - from,
                 change.value ? literal_of(change) : "");
    return;
  }
  if (!change.value) return;
  const std::string newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  const bool needs_newline = first_table == text.size() && !text.empty() && !text.ends_with('\n');
  text.insert(first_table,
              (needs_newline ? newline : "") + change.key + " = " + literal_of(change) + newline);
}

}  // namespace

std::vector<ConfigKey> read_config(const std::string& path) {
  std::vector<ConfigKey> keys;
  for (const auto& entry : parsed(path, text_in(path, kMaxConfig))) {
    ConfigKey key{place_in(path, entry.first.source()), with_dashes(entry.first)};
    checker::at_place(key.place, [&] {
      if (std::ranges::count(keys, key.key, &ConfigKey::key) > 0)
        throw InputError("this key is given twice");
      key.values = values_of(entry.second);
    });
    keys.push_back(std::move(key));
  }
  return keys;
}

void change_config(const std::string& path, const std::vector<ConfigChange>& changes) {
  std::string text = text_in(path, kMaxConfig);
  for (const ConfigChange& change : changes) apply(change, parsed(path, text), text);
  parsed(path, text);  // A value that is not UTF-8 would keep the node from starting.
  replace_file(path, text);
}

std::string read_secret(const std::string& path) {
  std::string secret = text_in(path, kMaxSecret);
  if (secret.starts_with(kByteOrderMark)) secret.erase(0, kByteOrderMark.size());
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1)
      .erase(0, secret.find_first_not_of(" \t\r\n"));
  if (secret.empty() || secret.find_first_of("\r\n") != std::string::npos) {
    throw InputError(place_of(path) + ": must hold the secret, on one line, and nothing else");
  }
  return secret;
}

}  // namespace joinery::cli
