#pragma once

// A sync of a file that has grown writes its new size and blocks too, which doubles its time. So
// RocksDB's logs are filled with zeros a little ahead of their records, and most syncs only
// overwrite. RocksDB reads zeros after the last record as the end of the log.

#include <memory>

namespace rocksdb {
class Env;
}

namespace joinery::storage {

/// A view of `env` in which each new log is zeroed ahead of its records.
std::unique_ptr<rocksdb::Env> with_zeroed_logs(rocksdb::Env& env);

}  // namespace joinery::storage
