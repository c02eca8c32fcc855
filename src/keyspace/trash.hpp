#pragma once

#include "keyspace/collection.hpp"

#include <deque>

namespace joinery::keyspace {

/// Large collections that no key has any more, which are freed a slice at a time.
class Trash {
 public:
  void add(std::unique_ptr<Collection> collections) {
    while (collections) {
      std::unique_ptr<Collection> next = std::move(collections->next);
      collections_.push_back(std::exchange(collections, std::move(next)));
    }
  }

  /// Frees a few thousand records, and returns whether more are left.
  bool shed() {
    if (collections_.empty()) return false;
    if (!collections_.front()->shed()) collections_.pop_front();
    return !collections_.empty();
  }

  /// Call it for each element that is written, so that clients cannot outrun the freeing.
  void keep_pace() {
    if (!collections_.empty() && ++written_ % kWrittenPerShed == 0) shed();
  }

 private:
  static constexpr std::size_t kWrittenPerShed = 32;

  std::deque<std::unique_ptr<Collection>> collections_;
  std::size_t written_ = 0;
};

}  // namespace joinery::keyspace
