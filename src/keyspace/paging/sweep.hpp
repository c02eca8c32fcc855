#pragma once

#include "keyspace/paging/page.hpp"
#include "keyspace/paging/shelf.hpp"

#include <absl/functional/function_ref.h>

#include <deque>

namespace joinery::keyspace {

/// Passes over a shelf, to find the pages that are due. It reads ahead, and never waits.
class Sweep {
 public:
  /// What a pass does. A page may have changed, or gone, since it was found.
  struct Job {
    absl::FunctionRef<bool(const PageReader&)> is_due;
    absl::FunctionRef<bool(const Page&)> prepare;  ///< Whether `remove` would not wait.
    absl::FunctionRef<void(const Page&)> remove;
  };

  Sweep(Shelf& shelf, const Writers& writers, std::size_t slice)
      : shelf_(shelf), writers_(writers), slice_(slice) {}

  /// Does a slice, and returns whether there is more to do at once. If no pass is under way, and
  /// one `is_needed`, it begins one.
  bool step(bool is_needed, Milliseconds now, const Job& job);

  /// After a pass that has left many pages, it rests for about as long as reading them took.
  [[nodiscard]] bool has_rested(Milliseconds now) const { return now >= rests_until_; }

  [[nodiscard]] bool is_under_way() const { return scan_ != nullptr; }
  void abandon();

 private:
  bool read_ahead(const Job& job);

  Shelf& shelf_;
  const Writers& writers_;
  std::size_t slice_;
  std::unique_ptr<PageStore::Scan> scan_;  // While a pass is under way.
  bool has_read_all_ = false;
  std::deque<Page> due_;
  std::size_t due_bytes_ = 0;
  std::size_t kept_ = 0;
  Milliseconds rests_until_ = 0;
};

}  // namespace joinery::keyspace
