#include "admin/new_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

namespace joinery::admin {

NewFile::NewFile(std::filesystem::path path)
    : path_(std::move(path)), draft_(path_.string() + ".part-XXXXXX") {
  if (exists(path_) && !is_regular_file(path_))
    throw std::runtime_error(path_.string() + ": is not a plain file");
  const int descriptor = ::mkstemp(draft_.data());
  if (descriptor >= 0) file_.reset(::fdopen(descriptor, "wb"));
  require(file_ != nullptr);
}

NewFile::~NewFile() { ::unlink(draft_.c_str()); }

void NewFile::write(std::string_view bytes) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

std::filesystem::path NewFile::sync() {
  require(std::fflush(file_.get()) == 0 && ::fsync(::fileno(file_.get())) == 0);
  return draft_;
}

void NewFile::commit() {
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
