#include "storage/zeroed_logs.hpp"

#include "storage/descriptor.hpp"

#include <fcntl.h>
#include <rocksdb/file_system.h>

#include <tuple>

namespace joinery::storage {
namespace {

constexpr std::size_t kZeroedAtOnce = 262'144;

// Past this, writing the bytes twice costs more than growing the file does.
constexpr std::size_t kLargeWrite = kZeroedAtOnce / 4;

// The zeros are only a saving, so it does not matter if they cannot be written. But every
// append must be counted, or they would be written over records.
class ZeroedLog : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  ZeroedLog(std::unique_ptr<rocksdb::FSWritableFile> file, const std::string& path)
      : FSWritableFileOwnerWrapper(std::move(file)),
        file_(::open(path.c_str(), O_WRONLY | O_CLOEXEC)) {}

  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* debug) override {
    return counted(data, target()->Append(data, options, debug));
  }

  rocksdb::IOStatus Append(const rocksdb::Slice& data, const rocksdb::IOOptions& options,
                           const rocksdb::DataVerificationInfo& checksum,
                           rocksdb::IODebugContext* debug) override {
    return counted(data, target()->Append(data, options, checksum, debug));
  }

 private:
  rocksdb::IOStatus counted(const rocksdb::Slice& data, rocksdb::IOStatus status) {
    size_ += data.size();
    if (status.ok() && size_ > zeroed_ && data.size() <= kLargeWrite) zero_ahead();
    return status;
  }

  void zero_ahead() {
    const std::string zeros(kZeroedAtOnce, '\0');
    std::ignore = ::pwrite(file_.number, zeros.data(), zeros.size(), static_cast<off_t>(size_));
    zeroed_ = size_ + zeros.size();
  }

  Descriptor file_;
  std::size_t size_ = 0;
  std::size_t zeroed_ = 0;
};

class ZeroedLogs : public rocksdb::FileSystemWrapper {
 public:
  explicit ZeroedLogs(rocksdb::Env& env) : FileSystemWrapper(env.GetFileSystem()) {}

  [[nodiscard]] const char* Name() const override { return "ZeroedLogs"; }

  rocksdb::IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status = target()->NewWritableFile(path, options, file, debug);
    // Only with direct I/O does RocksDB call `PositionedAppend` and `Truncate`.
    if (status.ok() && path.ends_with(".log") && !options.use_direct_writes)
      *file = std::make_unique<ZeroedLog>(std::move(*file), path);
    return status;
  }
};

}  // namespace

std::unique_ptr<rocksdb::Env> with_zeroed_logs(rocksdb::Env& env) {
  return rocksdb::NewCompositeEnv(std::make_shared<ZeroedLogs>(env));
}

}  // namespace joinery::storage
