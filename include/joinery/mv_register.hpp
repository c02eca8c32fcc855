#pragma once

#include <joinery/detail/dotted.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace joinery {

/// A register in which no concurrent write is lost: all of them are kept, until a write that has
/// seen them replaces them.
///
/// A dotted type: it also has `merge`, `summary` and `missing`, and can be a value of an `OrMap`.
template <class T, class Place = detail::Whole>
  requires std::copyable<T> && std::equality_comparable<T>
class MvRegister : public detail::Dotted<MvRegister<T>, detail::DotStore<T>, Place> {
 public:
  using Store = detail::DotStore<T>;
  template <class Elsewhere>
  using At = MvRegister<T, Elsewhere>;
  using detail::Dotted<MvRegister<T>, Store, Place>::Dotted;

  /// The different values in force, in order of their writers' names, and so in the same order on
  /// replicas that agree. More than one means a conflict.
  [[nodiscard]] std::vector<T> values() const {
    detail::Dots dots = this->store().dots();
    std::ranges::sort(dots);
    std::vector<T> values;
    for (const detail::Dot& dot : dots) {
      const T& value = this->store().find(dot)->value;
      if (std::ranges::find(values, value) == values.end()) values.push_back(value);
    }
    return values;
  }

  /// Replaces every value that this replica has seen, and returns the delta. Throws
  /// `std::invalid_argument` for NaN.
  auto set(const ReplicaId& self, T value) {
    detail::refuse_nan(value, "a value");
    return this->write(this->store().dots(), self, std::move(value));
  }

  /// Removes every value that this replica has seen, and returns the delta.
  auto clear() { return this->erase(this->store().dots()); }
};

}  // namespace joinery
