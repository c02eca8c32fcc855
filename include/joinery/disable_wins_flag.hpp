#pragma once

#include <joinery/detail/dotted.hpp>

#include <algorithm>

namespace joinery {
namespace detail {

template <class Place>
class DisableWinsFlag : public Dotted<DisableWinsFlag<Whole>, DotStore<bool>, Place> {
 public:
  using Store = DotStore<bool>;
  template <class Elsewhere>
  using At = DisableWinsFlag<Elsewhere>;
  using Dotted<DisableWinsFlag<Whole>, Store, Place>::Dotted;

  /// True once enabled, unless some disable has not been seen by an enable.
  [[nodiscard]] bool value() const {
    const auto& rows = this->store().rows();
    return !rows.empty() && std::ranges::all_of(rows, &Store::Row::value);
  }

  /// Returns the delta.
  auto enable(const ReplicaId& self) { return this->write(this->store().dots(), self, true); }

  /// Returns the delta.
  auto disable(const ReplicaId& self) { return this->write(this->store().dots(), self, false); }
};

}  // namespace detail

/// A flag, at first false, in which a disable beats a concurrent enable.
///
/// A dotted type: it also has `merge`, `summary` and `missing`, and can be a value of an `OrMap`.
using DisableWinsFlag = detail::DisableWinsFlag<detail::Whole>;

}  // namespace joinery
