#pragma once

#include <joinery/concepts.hpp>
#include <joinery/detail/causal_context.hpp>

namespace joinery {
namespace detail {

template <class Derived, class Store, class Place>
class Dotted;

struct SummaryParts;

}  // namespace detail

/// What a replica of a dotted type or a document has seen, without the values. A peer answers it
/// with exactly what that replica lacks:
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
    const bool deleted_more = deleted_.merge(other.deleted_);
    return removed_.merge(other.removed_) || saw_more || deleted_more;
  }

  friend bool operator==(const Summary&, const Summary&) = default;

 private:
  template <class, class, class>
  friend class detail::Dotted;
  friend detail::Format<Summary>;
  friend detail::SummaryParts;

  // A removal has no dot of its own, so `seen_` alone cannot tell whether one has arrived.
  detail::CausalContext seen_;
  detail::CausalContext removed_;
  detail::CausalContext deleted_;  // A document's characters and items, which keep their places.
};

struct detail::SummaryParts {
  static auto& seen(auto& summary) { return summary.seen_; }
  static auto& removed(auto& summary) { return summary.removed_; }
  static auto& deleted(auto& summary) { return summary.deleted_; }
};

}  // namespace joinery
