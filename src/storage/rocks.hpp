#pragma once

// What every use of RocksDB here shares.

#include <rocksdb/options.h>

namespace joinery::storage {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

/// Whether what was written cannot be read back.
bool is_damage(const rocksdb::Status& status);

/// Throws `Corruption` for damage, and `StorageError` for any other failure.
void check(const rocksdb::Status& status);

/// `env` is the file system; null is the real one.
rocksdb::Options quiet_options(rocksdb::Env* env);

}  // namespace joinery::storage
