#pragma once

#include <joinery/concepts.hpp>
#include <joinery/detail/element_set.hpp>

#include <cstddef>
#include <utility>

namespace joinery {

/// A set that only grows. Nothing conflicts: a merge is a union.
template <Hashable T>
class GSet {
 public:
  [[nodiscard]] bool contains(const T& element) const { return elements_.contains(element); }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// The elements, in no particular order. Any change invalidates the iterators.
  [[nodiscard]] auto begin() const { return elements_.begin(); }
  [[nodiscard]] auto end() const { return elements_.end(); }

  /// Returns the delta. Throws `std::invalid_argument` for NaN.
  GSet add(T element) {
    detail::refuse_nan(element, "an element");
    GSet delta;
    delta.elements_.insert(element);
    elements_.insert(std::move(element));
    return delta;
  }

  bool merge(const GSet& other) { return elements_.merge(other.elements_); }

  friend bool operator==(const GSet&, const GSet&) = default;

 private:
  friend detail::Format<GSet>;

  detail::ElementSet<T> elements_;
};

}  // namespace joinery
