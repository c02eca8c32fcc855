#include "storage/paging/page_threads.hpp"

#include "storage/error.hpp"

namespace joinery::storage {

std::function<void()> PageThreads::wrapped(Task task) {
  return [this, task = std::move(task)] {
    Result result;
    try {
      result = task();
    } catch (const StorageError& error) {
      result = [this, cause = std::string(error.what())] { fail_(cause); };
    }
    const std::lock_guard lock(mutex_);
    if (result) results_.push_back(std::move(result));
  };
}

}  // namespace joinery::storage
