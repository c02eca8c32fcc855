#pragma once

#include "admin/redis_client.hpp"

#include <absl/functional/function_ref.h>

namespace joinery::admin {

using StreamCommand = std::vector<std::string>;
using StreamVisitor = absl::FunctionRef<void(const std::vector<StreamCommand>&)>;

/// Times and counts may differ between copies that are as good as each other.
enum class StreamDetail : std::uint8_t { all, comparable };

/// Reads a stream as the commands that make it, some at a time: its entries with their ids, its
/// groups, and their consumers and pending entries. A pending entry whose entry has been deleted is
/// left out, since no command can make one. Returns false if there is no such stream.
bool read_stream(RedisClient& client, const std::string& key, StreamDetail detail,
                 StreamVisitor visit);

}  // namespace joinery::admin
