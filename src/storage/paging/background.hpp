#pragma once

#include "storage/worker.hpp"

#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace joinery::storage {

/// A thread whose tasks hand their results back to the thread that runs commands. It starts with
/// its first task.
class Background {
 public:
  /// The part of a task that is left for `poll`.
  using Result = std::function<void()>;
  using OnFailure = std::function<void(const std::string& cause, bool is_damage)>;

  /// `wake` is called, on that thread, after each task.
  Background(const char* name, std::function<void()> wake) : name_(name), wake_(std::move(wake)) {}

  /// If the task throws `StorageError`, its result is a call of `on_failure`.
  void run(std::function<Result()> task, OnFailure on_failure);

  /// Drops this reference there, since it may be the last, and deleting a file takes time.
  void release(std::shared_ptr<const void> object);

  /// Runs the results of the tasks that have ended, and returns whether there were any.
  bool poll();
  /// Waits until all have.
  void drain() const;

 private:
  Worker& worker();

  const char* name_;
  std::function<void()> wake_;
  std::mutex mutex_;
  std::vector<Result> results_;
  std::optional<Worker> worker_;
};

}  // namespace joinery::storage
