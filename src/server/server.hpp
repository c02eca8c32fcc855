#pragma once

#include "server/configuration.hpp"

namespace rocksdb {
class Env;
}

namespace joinery::server {

/// Runs a node until SIGTERM, SIGINT or `SHUTDOWN`. Throws if it cannot start, if it finds its data
/// corrupt, or if it has to stop with writes that are not durable. `env` is the file system, if not
/// the real one. With no configuration, the options cannot change.
void serve(Options options, Configuration* configuration, rocksdb::Env* env = nullptr);

}  // namespace joinery::server
