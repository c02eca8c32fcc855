#pragma once

// A payload is what `DUMP` or `FUNCTION DUMP` returns: a body, a version and a checksum.

#include "keyspace/key.hpp"
#include "rdb/format.hpp"

#include <span>

namespace joinery::rdb {

struct Payload {
  std::string_view body;
  Version version;

  /// Nothing if its version is unknown, or its checksum is wrong.
  static std::optional<Payload> open(std::string_view bytes);
};

/// The key must exist.
std::string payload_of(keyspace::Key& key);

std::string payload_of_libraries(std::span<const std::string_view> libraries);

}  // namespace joinery::rdb
