#pragma once

#include "keyspace/paging/pager.hpp"

namespace joinery::keyspace {

/// Sends for the pages that some deltas need, and tells when they can be merged without waiting.
class PageWait {
 public:
  /// Give it the same deltas each time, until it is `reset`. Throws `DecodeError`.
  bool is_over(Pager& pager, const DeltaReader& deltas, std::size_t count = SIZE_MAX) {
    if (!pager.is_in_use()) return true;
    if (!unready_) {
      unready_ = pager.prepare(deltas, count);
    } else if (!unready_->empty()) {
      unready_ = pager.prepare(DeltaReader(*unready_));
    }
    return unready_->empty();
  }

  bool is_over(Pager& pager, std::string_view deltas) {
    return !pager.is_in_use() || is_over(pager, DeltaReader(deltas));
  }

  void reset() { unready_.reset(); }

 private:
  std::optional<std::string> unready_;
};

}  // namespace joinery::keyspace
