#pragma once

#include <fmt/core.h>

#include <string>

/// The server's log, on stderr. Each message is one line, whatever is quoted in it.
namespace joinery::server::log {

/// The level is "info" or "warning".
void start(const std::string& level, const std::string& shard);
void set_level(const std::string& level);

void write(bool is_warning, std::string text);

template <class... Values>
void info(fmt::format_string<Values...> format, Values&&... values) {
  write(false, fmt::format(format, std::forward<Values>(values)...));
}

template <class... Values>
void warn(fmt::format_string<Values...> format, Values&&... values) {
  write(true, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace joinery::server::log
