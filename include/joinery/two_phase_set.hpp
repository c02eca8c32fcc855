#pragma once

#include <joinery/concepts.hpp>

#include <cstddef>
#include <unordered_set>
#include <utility>

namespace joinery {

/// A set in which a removal is final: it beats every add of that element, earlier, concurrent or
/// later. Each removed element is kept for good, as a tombstone.
template <Hashable T>
class TwoPhaseSet {
 public:
  [[nodiscard]] bool contains(const T& element) const { return held_.contains(element); }
  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] bool empty() const { return held_.empty(); }

  /// The elements, in no particular order. Any change invalidates the iterators.
  [[nodiscard]] auto begin() const { return held_.begin(); }
  [[nodiscard]] auto end() const { return held_.end(); }

  /// Returns the delta. No effect on an element that was removed.
  TwoPhaseSet add(T element) {
    TwoPhaseSet delta;
    if (!removed_.contains(element)) delta.held_.insert(std::move(element));
    merge(delta);
    return delta;
  }

  /// Returns the delta. No effect on an element that this replica does not hold.
  TwoPhaseSet remove(const T& element) {
    TwoPhaseSet delta;
    if (contains(element)) delta.removed_.insert(element);
    merge(delta);
    return delta;
  }

  bool merge(const TwoPhaseSet& other) {
    bool changed = false;
    for (const T& element : other.removed_) {
      changed |= removed_.insert(element).second;
      held_.erase(element);
    }
    for (const T& element : other.held_) {
      if (!removed_.contains(element)) changed |= held_.insert(element).second;
    }
    return changed;
  }

  friend bool operator==(const TwoPhaseSet&, const TwoPhaseSet&) = default;

 private:
  friend detail::Format<TwoPhaseSet>;

  std::unordered_set<T> held_;
  std::unordered_set<T> removed_;  // None of these is held.
};

}  // namespace joinery
