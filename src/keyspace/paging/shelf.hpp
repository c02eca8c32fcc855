#pragma once

#include "keyspace/paging/page_store.hpp"

#include <algorithm>
#include <cstdint>

namespace joinery::keyspace {

/// A page store, with bounds on when its pages are due to leave it.
struct Shelf {
  PageStore* store = nullptr;
  bool is_in_use = false;                    ///< It has had a page since it was last cleared.
  std::uint64_t earliest = UINT64_MAX;       ///< No page is due sooner.
  std::uint64_t latest = 0;                  ///< No page is due later.
  std::uint64_t earliest_kept = UINT64_MAX;  ///< Of those put, or passed over, during a sweep.

  void note_due(std::uint64_t due) {
    earliest = std::min(earliest, due);
    earliest_kept = std::min(earliest_kept, due);
    latest = std::max(latest, due);
  }

  [[nodiscard]] PageStore::Size size() const {
    return is_in_use ? store->size() : PageStore::Size();
  }

  void clear() {
    if (is_in_use) store->clear();
    *this = {store};
  }
};

}  // namespace joinery::keyspace
