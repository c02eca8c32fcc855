#include "cli/config.hpp"

#include "check/json.hpp"
#include "check/message.hpp"
#include "cli/files.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

namespace joinery::cli {
namespace {

using checker::InputError;

constexpr std::size_t kMaxConfig = 262'144;
constexpr std::size_t kMaxDots = 8192;  // Each may be a level of nesting, and toml++ recurses.
constexpr std::size_t kMaxSecret = 4096;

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

std::string text_in(const std::string& path, std::size_t limit) {
  std::string text = checker::read_input(path, limit);
  if (text.find('\0') != std::string::npos)
    throw InputError(place_of(path) + ": is not text in UTF-8; save it as that");
  return text;
}

}  // namespace

std::vector<Setting> read_config(const std::string& path) {
  const auto place = [&](const toml::source_region& region) {
    return fmt::format("{}: line {}", place_of(path), region.begin.line);
  };
  const std::string text = text_in(path, kMaxConfig);
  if (std::cmp_greater(std::ranges::count(text, '.'), kMaxDots)) {
    throw InputError(fmt::format("{}: has more than {} dots", place_of(path), kMaxDots));
  }
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}: is not TOML, as in name = \"a\": {}", place(error.source()),
                                 checker::printable(error.description())));
  }

  std::vector<Setting> settings;
  for (const auto& entry : table) {
    Setting setting{place(entry.first.source()), std::string(entry.first.str())};
    std::ranges::replace(setting.key, '_', '-');
    checker::at_place(setting.place, [&] {
      if (std::ranges::count(settings, setting.key, &Setting::key) > 0)
        throw InputError("this key is given twice");
      setting.values = values_of(entry.second);
    });
    settings.push_back(std::move(setting));
  }
  return settings;
}

std::string read_secret(const std::string& path) {
  std::string secret = text_in(path, kMaxSecret);
  if (secret.starts_with("\xEF\xBB\xBF")) secret.erase(0, 3);
  secret.erase(secret.find_last_not_of(" \t\r\n") + 1)
      .erase(0, secret.find_first_not_of(" \t\r\n"));
  if (secret.empty() || secret.find_first_of("\r\n") != std::string::npos) {
    throw InputError(place_of(path) + ": must hold the secret, on one line, and nothing else");
  }
  return secret;
}

}  // namespace joinery::cli
