#pragma once

#include "storage/paging/scratch.hpp"
#include "storage/worker.hpp"

#include <mutex>
#include <vector>

namespace joinery::storage {

/// The threads of a page folder. One writes and reads single pages, in order, so that a read sees
/// every earlier write. The other does the long passes, which would hold those reads up.
class PageThreads {
 public:
  /// What a task returns: the part that is left for the thread that runs commands.
  using Result = std::function<void()>;
  using Task = std::function<Result()>;

  /// `fail` is called, by `poll`, with the cause of any `StorageError` that a task has thrown.
  PageThreads(const std::function<void()>& wake, std::function<void(const std::string&)> fail)
      : fail_(std::move(fail)), passes_("page passes", wake), in_order_("pages", wake) {}

  void in_order(Task task) { in_order_.post(wrapped(std::move(task))); }
  /// From any thread.
  void beside(Task task) { passes_.post(wrapped(std::move(task))); }

  [[nodiscard]] std::size_t load() const { return in_order_.load(); }
  void drain_in_order() const { in_order_.drain(); }
  void drain_all() const {
    in_order_.drain();
    passes_.drain();
  }

  /// Runs the results of the tasks that have ended.
  void poll() {
    std::vector<Result> results;
    {
      const std::lock_guard lock(mutex_);
      results.swap(results_);
    }
    for (const Result& result : results) result();
  }

 private:
  std::function<void()> wrapped(Task task);

  std::function<void(const std::string&)> fail_;
  std::mutex mutex_;
  std::vector<Result> results_;
  Worker passes_;
  Worker in_order_;  // It ends first, since it gives tasks to the other.
};

}  // namespace joinery::storage
