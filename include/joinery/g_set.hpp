#pragma once

#include <joinery/concepts.hpp>

#include <cstddef>
#include <unordered_set>
#include <utility>

namespace joinery {

/// A set that only grows. Nothing conflicts: a merge is a union.
template <Hashable T>
class GSet {
 public:
  [[nodiscard]] bool contains(const T& element) const { return elements_.contains(element); }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] bool empty() const { return elements_.empty(); }

  /// The elements, in no particular order. Any change invalidates the iterators.
  [[nodiscard]] auto begin() const { return elements_.begin(); }
  [[nodiscard]] auto end() const { return elements_.end(); }

  /// Returns the delta.
  GSet add(T element) {
    GSet delta;
    delta.elements_.insert(element);
    elements_.insert(std::move(element));
    return delta;
  }

  bool merge(const GSet& other) {
    const std::size_t before = size();
    for (const T& element : other) elements_.insert(element);
    return size() != before;
  }

  friend bool operator==(const GSet&, const GSet&) = default;

 private:
  friend detail::Format<GSet>;

  std::unordered_set<T> elements_;
};

}  // namespace joinery
