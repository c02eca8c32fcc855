#pragma once

#include <joinery/detail/nan.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace joinery::detail {

/// A hash set whose merge is idempotent even if it was decoded with elements that hold NaN. No
/// look-up can find those, so they are told apart by the bytes that they were decoded from.
template <class T>
class ElementSet {
 public:
  [[nodiscard]] bool contains(const T& element) const { return elements_.contains(element); }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] auto begin() const { return elements_.begin(); }
  [[nodiscard]] auto end() const { return elements_.end(); }

  /// The element must not hold NaN. Returns whether it is new.
  bool insert(T element) { return elements_.insert(std::move(element)).second; }
  void erase(const T& element) { elements_.erase(element); }

  /// Returns whether it is new.
  bool insert_nan(std::string_view bytes, const T& element) {
    if (!nans_.try_emplace(std::string(bytes), element).second) return false;
    elements_.insert(element);
    return true;
  }

  /// Adds the other's elements, except those in `barred`. Returns whether any was new.
  bool merge(const ElementSet& other, const ElementSet* barred = nullptr) {
    const std::size_t before = size();
    for (const T& element : other) {
      if (!other.nans_.empty() && holds_nan(element)) continue;
      if (barred == nullptr || !barred->contains(element)) elements_.insert(element);
    }
    for (const auto& [bytes, element] : other.nans_) insert_nan(bytes, element);
    return size() != before;
  }

  friend bool operator==(const ElementSet& a, const ElementSet& b) {
    const auto is_in_b = [&](const T& element) {
      return b.contains(element) || holds_nan(element);
    };
    const auto same_bytes = [](const auto& x, const auto& y) { return x.first == y.first; };
    return a.size() == b.size() && std::ranges::all_of(a.elements_, is_in_b) &&
           std::ranges::equal(a.nans_, b.nans_, same_bytes);
  }

 private:
  std::unordered_set<T> elements_;
  std::map<std::string, T> nans_;  // Each is in `elements_` too.
};

}  // namespace joinery::detail
