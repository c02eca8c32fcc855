#pragma once

#include "storage/descriptor.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>

namespace joinery::admin {

/// A queue of bytes from one thread to another, in a temporary file that has no name. The room
/// of what has been read is given back.
class Spool {
 public:
  Spool();

  void write(std::string_view bytes);
  /// `read` throws this, once all has been read.
  void fail(std::exception_ptr failure);

  /// Waits a moment if there is nothing. What it returns is valid until the next call.
  std::string_view read();
  [[nodiscard]] std::uint64_t unread();

 private:
  std::string folder_;
  storage::Descriptor file_;
  std::string buffer_;
  std::uint64_t read_ = 0;
  std::uint64_t freed_ = 0;

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::uint64_t written_ = 0;
  std::exception_ptr failure_;
};

}  // namespace joinery::admin
