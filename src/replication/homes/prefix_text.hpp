#pragma once

#include "replication/environment.hpp"

#include <fmt/core.h>

namespace joinery::replication {

/// For a log or an error.
inline std::string text_of(const keyspace::Prefix& prefix) {
  if (prefix.text.empty()) return fmt::format("database {}", prefix.db);
  return fmt::format("'{}'{}", printable(prefix.text),
                     prefix.db == 0 ? "" : fmt::format(" in database {}", prefix.db));
}

}  // namespace joinery::replication
