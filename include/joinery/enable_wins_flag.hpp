#pragma once

#include <joinery/detail/dotted.hpp>

namespace joinery {
namespace detail {

template <class Place>
class EnableWinsFlag : public Dotted<EnableWinsFlag<Whole>, DotStore<bool>, Place> {
 public:
  using Store = DotStore<bool>;
  template <class Elsewhere>
  using At = EnableWinsFlag<Elsewhere>;
  using Dotted<EnableWinsFlag<Whole>, Store, Place>::Dotted;

  /// True while some enable has not been seen by a disable.
  [[nodiscard]] bool value() const { return this->store().size() > 0; }

  /// Returns the delta.
  auto enable(const ReplicaId& self) { return this->write(this->store().dots(), self, true); }

  /// Returns the delta.
  auto disable() { return this->erase(this->store().dots()); }
};

}  // namespace detail

/// A flag, at first false, in which an enable beats a concurrent disable.
///
/// A dotted type: it also has `merge`, `summary` and `missing`, and can be a value of an `OrMap`.
using EnableWinsFlag = detail::EnableWinsFlag<detail::Whole>;

}  // namespace joinery
