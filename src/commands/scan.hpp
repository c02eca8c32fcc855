#pragma once

// The arguments of the SCAN family.

#include "commands/call.hpp"
#include "commands/glob.hpp"

namespace joinery::commands {

struct ScanOptions {
  std::string_view pattern = "*";
  std::size_t count = 10;
  std::optional<std::string> type;  ///< Only `SCAN` itself has one.

  [[nodiscard]] bool admits(std::string_view name) const { return matches(pattern, name); }
};

keyspace::Cursor cursor_from(const Call& call, std::size_t at);
ScanOptions scan_options(const Call& call, std::size_t from);

}  // namespace joinery::commands
