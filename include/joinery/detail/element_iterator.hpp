#pragma once

#include <joinery/detail/dot_store.hpp>

#include <cstddef>
#include <iterator>

namespace joinery::detail {

template <class T>
using SetStore = DotStore<T, Lookup::by_dot_and_value>;

/// Visits each value of a store once, though concurrent adds give it several rows.
template <class T>
class ElementIterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = const T*;
  using reference = const T&;

  ElementIterator() = default;
  ElementIterator(const SetStore<T>& store, std::size_t row) : store_(&store), row_(row) {
    skip_repeats();
  }

  reference operator*() const { return store_->rows()[row_].value; }
  pointer operator->() const { return &**this; }

  ElementIterator& operator++() {
    ++row_;
    skip_repeats();
    return *this;
  }
  ElementIterator operator++(int) {
    const ElementIterator before = *this;
    ++*this;
    return before;
  }

  friend bool operator==(const ElementIterator&, const ElementIterator&) = default;

 private:
  void skip_repeats() {
    if (store_->distinct() == store_->size()) return;
    while (row_ < store_->size() && is_repeat()) ++row_;
  }

  [[nodiscard]] bool is_repeat() const {
    const auto* first = store_->find_value(**this);  // Null for NaN.
    return first != nullptr && first != &store_->rows()[row_];
  }

  const SetStore<T>* store_ = nullptr;
  std::size_t row_ = 0;
};

}  // namespace joinery::detail
