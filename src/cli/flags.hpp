#pragma once

// The kinds of flag that the commands share.

#include "check/message.hpp"
#include "check/value.hpp"
#include "replication/membership/roster.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <charconv>

#include <algorithm>

namespace joinery::cli {

/// CLI11 alone would read -1 as 2^64 - 1, and 010 as 8.
inline CLI::Validator whole_number() {
  const auto check = [](std::string& text) -> std::string {
    const auto number = checker::Value::from_canonical(text).as_unsigned();
    if (!number) return checker::in_quotes(text) + " is not an integer from 0 to 2^64 - 1";
    text = std::to_string(*number);
    return "";
  };
  return {check, ""};
}

inline CLI::Validator one_of(const std::string& what, const std::vector<std::string>& names) {
  const auto check = [=](const std::string& name) -> std::string {
    return std::ranges::count(names, name) > 0 ? "" : checker::unknown(what, name, names).what();
  };
  return {check, ""};
}

inline CLI::Validator not_empty() {
  return {
      [](const std::string& text) -> std::string { return text.empty() ? "cannot be empty" : ""; },
      ""};
}

inline CLI::Validator member_name() {
  const auto check = [](const std::string& name) -> std::string {
    if (replication::is_member_name(name)) return "";
    return checker::in_quotes(name) + " is not a name: use 1 to 64 letters, digits, _, - and .";
  };
  return {check, ""};
}

inline CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& kind,
                             std::string& text, const std::string& help) {
  return app.add_option(name, text, help)->type_name(kind)->check(not_empty());
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& name, Number& number,
                        const std::string& help) {
  return app.add_option(name, number, help)->type_name("N")->transform(whole_number());
}

inline CLI::Validator from_to(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](const std::string& text) {
    const std::uint64_t number = std::stoull(text);
    return number >= least && number <= most
               ? ""
               : fmt::format("{} is not from {} to {}", number, least, most);
  };
  return {check, ""};
}

// "100mb", "768Mi", "1.5 GiB" or a number of bytes. Every unit is a power of 1024.
inline CLI::Validator byte_count() {
  const auto convert = [](std::string& text) -> std::string {
    double number = -1;
    const char* end =
        std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed)
            .ptr;
    const std::string unit = CLI::detail::to_lower(CLI::detail::trim_copy(end));
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
      const bool is_it = unit == prefix || unit == prefix + "b" ||
                         (!prefix.empty() && (unit == prefix + "i" || unit == prefix + "ib"));
      if (is_it && number >= 0 && number < 0x1p63) {
        text = std::to_string(static_cast<std::uint64_t>(number));
        return "";
      }
      number *= 1024;
    }
    return checker::in_quotes(text) + " is not a size, such as 500mb or 2gb";
  };
  return {convert, ""};
}

}  // namespace joinery::cli
