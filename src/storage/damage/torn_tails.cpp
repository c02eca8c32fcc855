#include "storage/damage/torn_tails.hpp"

#include "storage/damage/log_file.hpp"
#include "storage/damage/manifest.hpp"
#include "storage/damage/mapped_file.hpp"
#include "storage/durable_mark.hpp"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <algorithm>

namespace joinery::storage {
namespace {

// RocksDB begins a new log with such a batch, and may be killed before it drops the old log.
constexpr std::size_t kEmptyBatch = 12;

bool has_record_from(const LogFile& log, std::size_t offset) {
  return std::ranges::any_of(log.records, [&](const LogFile::Record& record) {
    return record.offset >= offset && record.bytes.size() != kEmptyBatch;
  });
}

class ShortenedFile : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  ShortenedFile(std::unique_ptr<rocksdb::FSSequentialFile> file, std::size_t size)
      : FSSequentialFileOwnerWrapper(std::move(file)), left_(size) {}

  rocksdb::IOStatus Read(std::size_t count, const rocksdb::IOOptions& options,
                         rocksdb::Slice* result, char* scratch,
                         rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status =
        target()->Read(std::min(count, left_), options, result, scratch, debug);
    left_ -= result->size();
    return status;
  }

 private:
  std::size_t left_;
};

class ShortenedFiles : public rocksdb::FileSystemWrapper {
 public:
  ShortenedFiles(rocksdb::Env& env, TornTails tails)
      : FileSystemWrapper(env.GetFileSystem()), tails_(std::move(tails)) {}

  [[nodiscard]] const char* Name() const override { return "ShortenedFiles"; }

  rocksdb::IOStatus NewSequentialFile(const std::string& path, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewSequentialFile(path, options, file, debug);
    const auto tail = tails_.find(std::filesystem::path(path).filename());
    if (status.ok() && tail != tails_.end())
      *file = std::make_unique<ShortenedFile>(std::move(*file), tail->second);
    return status;
  }

 private:
  TornTails tails_;
};

}  // namespace

TornTails find_torn_tails(const std::filesystem::path& store) {
  TornTails tails;
  // Returns whether the file is empty. With no mark to vouch for it, only zeros are taken as torn.
  const auto look_at = [&](const std::filesystem::path& path, LogFile::Padding padding,
                           bool has_mark) {
    const LogFile log(MappedFile(path).bytes(), padding);
    if (log.broken_at && !has_record_from(log, *log.broken_at) && (has_mark || log.is_torn)) {
      tails[path.filename()] = *log.broken_at;
    }
    return !has_record_from(log, 0);
  };
  const bool has_mark = DurableMark::read(store).has_value();
  std::vector<std::filesystem::path> logs = numbered_files(store, ".log");
  while (!logs.empty() && look_at(logs.back(), LogFile::Padding::zeros, has_mark)) logs.pop_back();
  if (const auto manifest = current_manifest(store))
    look_at(*manifest, LogFile::Padding::none, false);
  return tails;
}

std::unique_ptr<rocksdb::Env> without_torn_tails(rocksdb::Env& env, TornTails tails) {
  return rocksdb::NewCompositeEnv(std::make_shared<ShortenedFiles>(env, std::move(tails)));
}

}  // namespace joinery::storage
