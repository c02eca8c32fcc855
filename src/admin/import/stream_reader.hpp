#pragma once

#include "admin/import/source_key.hpp"
#include "admin/redis_client.hpp"

namespace joinery::admin {

/// `SourceStream::read`, from a server.
bool read_stream(RedisClient& client, const std::string& key, StreamDetail detail,
                 StreamVisitor visit);

/// The commands that leave the key an empty stream.
std::vector<StreamCommand> commands_to_begin_stream(const std::string& key);

}  // namespace joinery::admin
