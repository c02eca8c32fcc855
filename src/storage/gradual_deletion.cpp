#include "storage/gradual_deletion.hpp"

#include <fcntl.h>
#include <rocksdb/file_system.h>
#include <sys/stat.h>

namespace joinery::storage {
namespace {

constexpr off_t kFreedAtOnce = off_t{4} << 20U;

class GradualDeletion : public rocksdb::FileSystemWrapper {
 public:
  explicit GradualDeletion(rocksdb::Env& env) : FileSystemWrapper(env.GetFileSystem()) {}

  [[nodiscard]] const char* Name() const override { return "GradualDeletion"; }

  rocksdb::IOStatus DeleteFile(const std::string& name, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override {
    const Descriptor file(::open(name.c_str(), O_WRONLY | O_CLOEXEC));
    rocksdb::IOStatus status = target()->DeleteFile(name, options, debug);
    free_gradually(file);
    return status;
  }
};

}  // namespace

void free_gradually(const Descriptor& file) {
  struct stat about{};
  if (::fstat(file.number, &about) != 0 || about.st_nlink != 0) return;
  for (off_t size = about.st_size - kFreedAtOnce; size > 0; size -= kFreedAtOnce) {
    if (::ftruncate(file.number, size) != 0) return;
  }
}

std::unique_ptr<rocksdb::Env> with_gradual_deletion(rocksdb::Env& env) {
  return rocksdb::NewCompositeEnv(std::make_shared<GradualDeletion>(env));
}

}  // namespace joinery::storage
