#pragma once

#include <joinery/concepts.hpp>
#include <joinery/detail/element_set.hpp>

#include <cstddef>
#include <utility>

namespace joinery {

/// A set in which a removal is final: it beats every add of that element, earlier, concurrent or
/// later. Each removed element is kept for good, as a tombstone.
///
/// An update throws `std::invalid_argument` for NaN.
template <Hashable T>
class TwoPhaseSet {
 public:
  [[nodiscard]] bool contains(const T& element) const { return held_.contains(element); }
  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// The elements, in no particular order. Any change invalidates the iterators.
  [[nodiscard]] auto begin() const { return held_.begin(); }
  [[nodiscard]] auto end() const { return held_.end(); }

  /// Returns the delta. No effect on an element that was removed.
  TwoPhaseSet add(T element) {
    detail::refuse_nan(element, "an element");
    TwoPhaseSet delta;
    if (!removed_.contains(element)) delta.held_.insert(std::move(element));
    merge(delta);
    return delta;
  }

  /// Returns the delta. No effect on an element that this replica does not hold.
  TwoPhaseSet remove(const T& element) {
    detail::refuse_nan(element, "an element");
    TwoPhaseSet delta;
    if (contains(element)) delta.removed_.insert(element);
    merge(delta);
    return delta;
  }

  bool merge(const TwoPhaseSet& other) {
    const bool removed = removed_.merge(other.removed_);
    for (const T& element : other.removed_) held_.erase(element);
    return held_.merge(other.held_, &removed_) || removed;
  }

  friend bool operator==(const TwoPhaseSet&, const TwoPhaseSet&) = default;

 private:
  friend detail::Format<TwoPhaseSet>;

  detail::ElementSet<T> held_;
  detail::ElementSet<T> removed_;  // None of these is held.
};

}  // namespace joinery
