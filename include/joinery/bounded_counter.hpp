#pragma once

#include <joinery/g_counter.hpp>

#include <cstdint>
#include <optional>

namespace joinery {

/// A counter that never reads below 0, such as a stock of tickets. Conflicts are ruled out ahead of
/// time: the value is divided among the replicas as rights, and each spends only its own.
///
/// The bound holds in whatever order deltas arrive, because the delta of a decrement or a transfer
/// also carries the increments and transfers that paid for it.
///
/// An update throws `std::overflow_error`, and changes nothing, if the value or one of a replica's
/// running totals would pass 2^64 - 1. A read throws it if merges have taken the result past that.
class BoundedCounter {
 public:
  [[nodiscard]] std::uint64_t value() const;

  /// How much of the value a replica may spend or give away, as far as this one knows.
  [[nodiscard]] std::uint64_t rights(const ReplicaId& replica) const;

  /// Adds to the value and to the rights of `self`, and returns the delta.
  BoundedCounter increment(const ReplicaId& self, detail::Amount amount);

  /// Returns the delta, or nothing, with no effect, if `self` lacks the rights.
  [[nodiscard]] std::optional<BoundedCounter> decrement(const ReplicaId& self,
                                                        detail::Amount amount);

  /// Gives rights to another replica. Returns the delta, or nothing, with no effect, if `self`
  /// lacks them.
  [[nodiscard]] std::optional<BoundedCounter> transfer(const ReplicaId& self, const ReplicaId& to,
                                                       detail::Amount amount);

  bool merge(const BoundedCounter& other);

  friend bool operator==(const BoundedCounter&, const BoundedCounter&) = default;

 private:
  friend detail::Format<BoundedCounter>;

  [[nodiscard]] detail::Total balance(const ReplicaId& replica) const;
  [[nodiscard]] BoundedCounter accounts_behind(const ReplicaId& spender) const;

  GCounter added_;
  GCounter spent_;
  detail::ReplicaMap<GCounter> given_;  // By giver; its slots are by receiver.
};

}  // namespace joinery
