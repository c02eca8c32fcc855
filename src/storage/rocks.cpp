#include "storage/rocks.hpp"

#include "storage/error.hpp"

#include <rocksdb/env.h>

namespace joinery::storage {
namespace {

// RocksDB keeps neither the call nor its errno, except in the text.
bool is_bad_sector(const rocksdb::Status& status) {
  if (!status.IsIOError()) return false;
  const std::string text = status.ToString();
  return text.find("While pread") != std::string::npos &&
         text.find(std::generic_category().message(EIO)) != std::string::npos;
}

// Errors come back from calls. A log of its own would be one more file to fill the disk.
struct NoLog : rocksdb::Logger {
  NoLog() : Logger(rocksdb::HEADER_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*values*/) override {}
};

}  // namespace

bool is_damage(const rocksdb::Status& status) {
  return status.IsCorruption() || status.IsPathNotFound() || is_bad_sector(status);
}

void check(const rocksdb::Status& status) {
  if (is_damage(status)) throw Corruption(status.ToString());
  if (!status.ok()) throw StorageError(status.ToString());
}

rocksdb::Options quiet_options(rocksdb::Env* env) {
  rocksdb::Options options;
  if (env != nullptr) options.env = env;
  options.info_log = std::make_shared<NoLog>();
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.max_file_opening_threads = 1;
  options.max_manifest_file_size = kMebibyte;
  options.max_bgerror_resume_count = 0;
  options.allow_fallocate = false;
  options.bytes_per_sync = kMebibyte;
  options.compression = rocksdb::kNoCompression;
  return options;
}

}  // namespace joinery::storage
