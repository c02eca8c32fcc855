#pragma once

#include <atomic>
#include <functional>
#include <memory>

namespace boost::asio {
class thread_pool;
}

namespace joinery::storage {

/// A thread that runs tasks in order. It finishes them all before it is destroyed.
class Worker {
 public:
  /// `wake` is called on that thread after each task.
  Worker(const char* name, std::function<void()> wake);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void post(std::function<void()> task);

  /// Waits until all its tasks are finished.
  void drain() const;

  /// Tasks not yet finished. Once this is 0, all that they wrote can be read.
  [[nodiscard]] std::size_t load() const { return load_; }

 private:
  std::function<void()> wake_;
  std::atomic<std::size_t> load_ = 0;
  std::unique_ptr<boost::asio::thread_pool> thread_;
};

}  // namespace joinery::storage
