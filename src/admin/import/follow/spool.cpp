#include "admin/import/follow/spool.hpp"

#include <fcntl.h>

#include <filesystem>

namespace joinery::admin {
namespace {

constexpr std::size_t kSpoolRead = std::size_t{64} << 10U;
constexpr std::uint64_t kFreedAtOnce = std::uint64_t{4} << 20U;
constexpr std::chrono::milliseconds kSpoolWait{20};

std::size_t checked_count(ssize_t result, const std::string& folder) {
  if (result >= 0) return static_cast<std::size_t>(result);
  throw std::system_error(errno, std::generic_category(),
                          "cannot keep the source's data in " + folder + " (set TMPDIR)");
}

}  // namespace

Spool::Spool()
    : folder_(std::filesystem::temp_directory_path()),
      file_(::open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)),
      buffer_(kSpoolRead, '\0') {
  checked_count(file_.number, folder_);
}

void Spool::write(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();)
    rest.remove_prefix(checked_count(::write(file_.number, rest.data(), rest.size()), folder_));
  const std::lock_guard lock(mutex_);
  written_ += bytes.size();
  has_news_.notify_one();
}

void Spool::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  failure_ = std::move(failure);
  has_news_.notify_one();
}

std::string_view Spool::read() {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, kSpoolWait, [this] { return written_ > read_ || failure_; });
  const std::size_t wanted = std::min(written_ - read_, buffer_.size());
  if (wanted == 0 && failure_) std::rethrow_exception(failure_);
  lock.unlock();

  const std::size_t size = checked_count(
      ::pread(file_.number, buffer_.data(), wanted, static_cast<off_t>(read_)), folder_);
  read_ += size;
  if (read_ - freed_ >= kFreedAtOnce) {
    ::fallocate(file_.number, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                static_cast<off_t>(freed_), kFreedAtOnce);
    freed_ += kFreedAtOnce;
  }
  return {buffer_.data(), size};
}

std::uint64_t Spool::unread() {
  const std::lock_guard lock(mutex_);
  return written_ - read_;
}

}  // namespace joinery::admin
