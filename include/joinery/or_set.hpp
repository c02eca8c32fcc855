#pragma once

#include <joinery/detail/dotted.hpp>
#include <joinery/detail/element_iterator.hpp>

#include <cstddef>
#include <unordered_map>
#include <utility>
#include <vector>

namespace joinery {

/// A set in which an add beats a concurrent remove: a remove undoes only the adds that it has seen.
/// A removed element leaves nothing behind, and can be added again. An update throws
/// `std::invalid_argument` for NaN.
///
/// A dotted type: it also has `merge`, `summary` and `missing`, and can be a value of an `OrMap`.
template <Hashable T, class Place = detail::Whole>
class OrSet : public detail::Dotted<OrSet<T>, detail::SetStore<T>, Place> {
 public:
  using Store = detail::SetStore<T>;
  template <class Elsewhere>
  using At = OrSet<T, Elsewhere>;
  using detail::Dotted<OrSet<T>, Store, Place>::Dotted;

  [[nodiscard]] bool contains(const T& element) const {
    return this->store().find_value(element) != nullptr;
  }
  [[nodiscard]] std::size_t size() const { return this->store().distinct(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// The elements, in no particular order. Any change invalidates the iterators.
  [[nodiscard]] auto begin() const { return detail::ElementIterator<T>(this->store(), 0); }
  [[nodiscard]] auto end() const {
    return detail::ElementIterator<T>(this->store(), this->store().size());
  }

  /// As `merge`, and appends each element that came or went to `changed`.
  bool merge_and_report(const OrSet& other, std::vector<T>& changed)
    requires std::same_as<Place, detail::Whole>
  {
    std::unordered_map<T, bool> was_held;
    const auto added = [&](const detail::Dot&, const T& element) {
      was_held.emplace(element, contains(element));
    };
    const auto removed = [&](const detail::Dot& dot) {
      if (const auto* row = this->store().find(dot)) added(dot, row->value);
    };
    this->preview(other, removed, added);
    const bool is_news = this->merge(other);
    for (const auto& [element, before] : was_held) {
      if (contains(element) != before) changed.push_back(element);
    }
    return is_news;
  }

  /// Returns the delta.
  auto add(const ReplicaId& self, T element) {
    detail::refuse_nan(element, "an element");
    const detail::Dots earlier = this->store().dots_of(element);
    return this->write(earlier, self, std::move(element));
  }

  /// Returns the delta, which is empty if this replica does not hold the element.
  auto remove(const T& element) {
    detail::refuse_nan(element, "an element");
    return this->erase(this->store().dots_of(element));
  }

  /// Removes every element that this replica holds, and returns the delta.
  auto clear() { return this->erase(this->store().dots()); }
};

}  // namespace joinery
