#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace joinery::detail {

/// An iterator over what a function returns, until it returns nothing. A default one is the end.
template <class Value>
class Generated {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = std::remove_const_t<Value>;
  using difference_type = std::ptrdiff_t;
  using pointer = Value*;
  using reference = Value&;

  Generated() = default;
  explicit Generated(std::function<std::optional<value_type>()> next) : next_(std::move(next)) {
    advance();
  }

  reference operator*() const { return *value_; }
  pointer operator->() const { return value_.get(); }

  Generated& operator++() {
    advance();
    return *this;
  }
  Generated operator++(int) {
    Generated before = *this;
    advance();
    return before;
  }

  friend bool operator==(const Generated& a, const Generated& b) { return a.count_ == b.count_; }

 private:
  void advance() {
    std::optional<value_type> value = next_();
    value_ = value ? std::make_shared<value_type>(std::move(*value)) : nullptr;
    count_ = value ? count_ + 1 : 0;
  }

  std::function<std::optional<value_type>()> next_;
  std::shared_ptr<value_type> value_;  // Not held in place, as a handle cannot be assigned to.
  std::size_t count_ = 0;              // Of the values so far, or 0 at the end.
};

/// Iterates over `read(key)` for each of the keys, less those for which it returns nothing.
template <class Value, class Key, class Read>
Generated<Value> generate_from(std::vector<Key> keys, Read read) {
  return Generated<Value>([all = std::make_shared<const std::vector<Key>>(std::move(keys)), read,
                           next = std::size_t{0}]() mutable {
    while (next < all->size()) {
      if (auto value = read((*all)[next++])) return value;
    }
    return std::optional<std::remove_const_t<Value>>();
  });
}

}  // namespace joinery::detail
