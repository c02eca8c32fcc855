#include <joinery/bounded_counter.hpp>

#include <algorithm>
#include <functional>
#include <set>
#include <vector>

namespace joinery {
namespace {

// Only two replicas that spend under one name can take a balance below 0.
std::uint64_t narrow_balance(detail::Total balance) {
  if (balance > std::numeric_limits<std::uint64_t>::max()) {
    throw std::overflow_error("the counter overflows: its sum is past 2^64 - 1");
  }
  return static_cast<std::uint64_t>(std::max<detail::Total>(balance, 0));
}

}  // namespace

std::uint64_t BoundedCounter::value() const {
  return narrow_balance(added_.total_ - spent_.total_);
}

std::uint64_t BoundedCounter::rights(const ReplicaId& replica) const {
  return narrow_balance(balance(replica));
}

BoundedCounter BoundedCounter::increment(const ReplicaId& self, detail::Amount amount) {
  if (added_.total_ - spent_.total_ + amount.value() > GCounter::kMax) {
    throw std::overflow_error("the counter would overflow: its value cannot pass 2^64 - 1");
  }
  BoundedCounter delta;
  delta.added_ = added_.grow(self, amount.value());
  return delta;
}

std::optional<BoundedCounter> BoundedCounter::decrement(const ReplicaId& self,
                                                        detail::Amount amount) {
  if (amount.value() == 0) return BoundedCounter();
  if (balance(self) < amount.value()) return std::nullopt;
  spent_.grow(self, amount.value());
  return accounts_behind(self);
}

std::optional<BoundedCounter> BoundedCounter::transfer(const ReplicaId& self, const ReplicaId& to,
                                                       detail::Amount amount) {
  if (amount.value() == 0) return BoundedCounter();
  if (balance(self) < amount.value()) return std::nullopt;
  if (to == self) return BoundedCounter();
  given_[self].grow(to, amount.value());
  return accounts_behind(self);
}

bool BoundedCounter::merge(const BoundedCounter& other) {
  bool changed = added_.merge(other.added_);
  changed |= spent_.merge(other.spent_);
  changed |= given_.merge(other.given_, std::mem_fn(&GCounter::merge));
  return changed;
}

detail::Total BoundedCounter::balance(const ReplicaId& replica) const {
  detail::Total balance = detail::Total{added_.slot(replica)} - spent_.slot(replica);
  for (const auto& [giver, gifts] : given_) {
    balance += gifts.slot(replica) - (giver == replica ? gifts.total_ : 0);
  }
  return balance;
}

// The spender's whole account, and those of all who gave to it, however indirectly. No balance in
// that part of the state is negative, and merging such parts keeps it so.
BoundedCounter BoundedCounter::accounts_behind(const ReplicaId& spender) const {
  std::set<ReplicaId> accounts{spender};
  for (std::vector<ReplicaId> pending{spender}; !pending.empty();) {
    const ReplicaId receiver = std::move(pending.back());
    pending.pop_back();
    for (const auto& [giver, gifts] : given_) {
      if (gifts.slot(receiver) > 0 && accounts.insert(giver).second) pending.push_back(giver);
    }
  }
  BoundedCounter part;
  for (const ReplicaId& replica : accounts) {
    part.added_.grow(replica, added_.slot(replica));
    part.spent_.grow(replica, spent_.slot(replica));
    if (const auto* gifts = given_.find(replica)) part.given_[replica] = gifts->value;
  }
  return part;
}

}  // namespace joinery
