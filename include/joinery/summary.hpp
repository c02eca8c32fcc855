#pragma once

#include <joinery/concepts.hpp>
#include <joinery/detail/causal_context.hpp>

namespace joinery {
namespace detail {

template <class Derived, class Store, class Place>
class Dotted;

}  // namespace detail

/// What a replica of a dotted type has seen, without the values. A peer answers it with exactly
/// what that replica lacks:
///
///     here.merge(there.missing(here.summary()));
///
/// It grows with the number of replicas, and with the runs of writes that were since removed. An
/// empty one stands for a replica that has seen nothing.
class Summary {
 public:
  /// The summary of the two states merged.
  bool merge(const Summary& other) {
    const bool saw_more = seen_.merge(other.seen_);
    return removed_.merge(other.removed_) || saw_more;
  }

  friend bool operator==(const Summary&, const Summary&) = default;

 private:
  template <class, class, class>
  friend class detail::Dotted;
  friend detail::Format<Summary>;

  // A removal has no dot of its own, so `seen_` alone cannot tell whether one has arrived.
  detail::CausalContext seen_;
  detail::CausalContext removed_;
};

}  // namespace joinery
