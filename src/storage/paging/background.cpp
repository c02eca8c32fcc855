#include "storage/paging/background.hpp"

#include "storage/error.hpp"

#include <utility>

namespace joinery::storage {

Worker& Background::worker() {
  if (!worker_) worker_.emplace(name_, wake_);
  return *worker_;
}

void Background::run(std::function<Result()> task, OnFailure on_failure) {
  worker().post([this, task = std::move(task), on_failure = std::move(on_failure)] {
    Result result;
    try {
      result = task();
    } catch (const Corruption& error) {
      result = [on_failure, cause = std::string(error.what())] { on_failure(cause, true); };
    } catch (const StorageError& error) {
      result = [on_failure, cause = std::string(error.what())] { on_failure(cause, false); };
    }
    const std::lock_guard lock(mutex_);
    results_.push_back(std::move(result));
  });
}

void Background::release(std::shared_ptr<const void> object) {
  worker().post([object = std::move(object)]() mutable { object.reset(); });
}

bool Background::poll() {
  if (!worker_) return false;
  std::unique_lock lock(mutex_);
  const std::vector<Result> results = std::exchange(results_, {});
  lock.unlock();
  for (const Result& result : results) result();
  return !results.empty();
}

void Background::drain() const {
  if (worker_) worker_->drain();
}

}  // namespace joinery::storage
