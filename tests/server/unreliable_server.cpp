// Usage: unreliable_server serve --port N --dir DIR [--sync MODE] [--metrics-port N]
//
// The real server, on a file system that keeps what is not yet synced in this process. Killing it
// is then a power cut. While a file DIR.fail-append or DIR.fail-sync exists, those calls fail.
// While DIR.slow exists, reading a table is slow, and while DIR.stuck does, no sync returns.

#include "server/server.hpp"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <filesystem>
#include <iostream>
#include <map>
#include <random>

namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class ForgetfulFile : public rocksdb::FSWritableFile {
 public:
  ForgetfulFile(std::unique_ptr<rocksdb::FSWritableFile> real, std::string folder)
      : real_(std::move(real)), folder_(std::move(folder)) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& /*options*/,
                  IODebugContext* /*debug*/) override {
    if (std::filesystem::exists(folder_ + ".fail-append"))
      return IOStatus::NoSpace("No space left on device");
    unsynced_ += data.ToStringView();
    size_ += data.size();
    // A disk may write some of it early, and so leave a record torn.
    return random_() % 2 == 0 ? write(random_() % (unsynced_.size() + 1)) : IOStatus::OK();
  }

  // A sync that fails may have written everything all the same.
  IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    do {
      rocksdb::Env::Default()->SleepForMicroseconds(200);
    } while (std::filesystem::exists(folder_ + ".stuck"));
    const IOStatus written = write(unsynced_.size());
    return std::filesystem::exists(folder_ + ".fail-sync") ? IOStatus::IOError("Input/output error")
                                                           : written;
  }

  IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return IOStatus::OK();
  }
  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    return real_->Close(options, debug);
  }
  std::uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return size_;
  }

 private:
  IOStatus write(std::size_t count) {
    IOStatus status = real_->Append({unsynced_.data(), count}, {}, nullptr);
    unsynced_.erase(0, count);
    return status;
  }

  std::unique_ptr<rocksdb::FSWritableFile> real_;
  std::string folder_;
  std::string unsynced_;
  std::uint64_t size_ = 0;
  std::minstd_rand random_;
};

class SlowFile : public rocksdb::FSRandomAccessFileOwnerWrapper {
 public:
  SlowFile(std::unique_ptr<rocksdb::FSRandomAccessFile> real, std::string folder)
      : FSRandomAccessFileOwnerWrapper(std::move(real)), folder_(std::move(folder)) {}

  IOStatus Read(std::uint64_t offset, std::size_t size, const IOOptions& options,
                rocksdb::Slice* result, char* scratch, IODebugContext* debug) const override {
    // At 200 kB a second.
    if (std::filesystem::exists(folder_ + ".slow"))
      rocksdb::Env::Default()->SleepForMicroseconds(static_cast<int>(size * 5));
    return target()->Read(offset, size, options, result, scratch, debug);
  }

 private:
  std::string folder_;
};

class ForgetfulDisk : public rocksdb::FileSystemWrapper {
 public:
  explicit ForgetfulDisk(std::string folder)
      : FileSystemWrapper(FileSystem::Default()), folder_(std::move(folder)) {}

  [[nodiscard]] const char* Name() const override { return "ForgetfulDisk"; }

  IOStatus NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* debug) override {
    IOStatus status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<ForgetfulFile>(std::move(*file), folder_);
    return status;
  }

  IOStatus NewRandomAccessFile(const std::string& path, const rocksdb::FileOptions& options,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* debug) override {
    IOStatus status = target()->NewRandomAccessFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<SlowFile>(std::move(*file), folder_);
    return status;
  }

 private:
  std::string folder_;
};

}  // namespace

int main(int argc, char** argv) try {
  std::map<std::string, std::string> flags{{"--sync", "always"}, {"--metrics-port", "0"}};
  for (int at = 2; at + 1 < argc; at += 2) flags[argv[at]] = argv[at + 1];
  const auto env = rocksdb::NewCompositeEnv(std::make_shared<ForgetfulDisk>(flags.at("--dir")));
  joinery::server::serve(
      {.dir = flags.at("--dir"),
       .sync = flags.at("--sync"),
       .port = static_cast<std::uint16_t>(std::stoi(flags.at("--port"))),
       .metrics_port = static_cast<std::uint16_t>(std::stoi(flags.at("--metrics-port")))},
      /*configuration=*/nullptr, env.get());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
