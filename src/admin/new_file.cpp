#include "admin/new_file.hpp"

#include "storage/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <system_error>

namespace joinery::admin {
namespace {

std::atomic<const char*> part_to_remove = nullptr;

void remove_part_and_die(int signal) {
  if (const char* part = part_to_remove) ::unlink(part);
  std::ignore = std::signal(signal, SIG_DFL);
  std::ignore = std::raise(signal);
}

std::string path_of_descriptor(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace

NewFile::NewFile(std::filesystem::path path) : path_(std::move(path)) {
  if (exists(path_) && !is_regular_file(path_))
    throw std::runtime_error(path_.string() + ": is not a plain file");
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead.
  int descriptor = -1;
  if (::access("/proc/self/fd", X_OK) == 0)
    descriptor =
        ::open(absolute(path_).parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  file_.reset(::fdopen(descriptor >= 0 ? descriptor : make_part(), "wb"));
  require(file_ != nullptr);
}

NewFile::~NewFile() {
  part_to_remove = nullptr;
  if (!part_.empty()) ::unlink(part_.c_str());
}

int NewFile::make_part() {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, remove_part_and_die) == SIG_IGN)
      std::ignore = std::signal(signal, SIG_IGN);
  }
  part_ = path_.string() + ".part-XXXXXX";
  part_to_remove = part_.c_str();
  const int descriptor = ::mkstemp(part_.data());
  if (descriptor < 0) part_to_remove = nullptr;
  require(descriptor >= 0);
  return descriptor;
}

// A link cannot replace a file, so it takes a name from which it can be renamed.
void NewFile::name_as_part() {
  const std::filesystem::path unnamed = sync();
  ::close(make_part());
  ::unlink(part_.c_str());
  if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, part_.c_str(), AT_SYMLINK_FOLLOW) == 0) return;
  copy_file(unnamed, part_);
  const storage::Descriptor copy(::open(part_.c_str(), O_RDONLY | O_CLOEXEC));
  require(copy.number >= 0 && ::fsync(copy.number) == 0);
}

void NewFile::write(std::string_view bytes) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

std::filesystem::path NewFile::sync() {
  require(std::fflush(file_.get()) == 0 && ::fsync(::fileno(file_.get())) == 0);
  return part_.empty() ? path_of_descriptor(::fileno(file_.get())) : part_;
}

void NewFile::commit() {
  if (part_.empty()) name_as_part();
  require(::rename(sync().c_str(), path_.c_str()) == 0);
  sync_folder(absolute(path_).parent_path());
}

void NewFile::require(bool has_worked) const {
  if (!has_worked)
    throw std::system_error(errno, std::generic_category(), path_.string() + ": cannot be written");
}

void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int error = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), folder.string() + ": cannot be synced");
}

}  // namespace joinery::admin
