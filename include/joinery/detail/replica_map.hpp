#pragma once

#include <joinery/replica_id.hpp>

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace joinery::detail {

/// One `T` per replica, in order of name. A delta's single entry needs no allocation.
template <class T>
class ReplicaMap {
 public:
  struct Entry {
    explicit Entry(ReplicaId name) : replica(std::move(name)) {}

    ReplicaId replica;
    T value{};

    friend bool operator==(const Entry&, const Entry&) = default;
  };

  [[nodiscard]] const Entry* begin() const { return entries_.data(); }
  [[nodiscard]] const Entry* end() const { return begin() + size(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Null if the replica has no entry.
  [[nodiscard]] const Entry* find(const ReplicaId& replica) const {
    const std::size_t at = position(replica, size());
    return at < size() && entries_[at].replica == replica ? &entries_[at] : nullptr;
  }

  [[nodiscard]] bool would_come_last(const ReplicaId& replica) const {
    return entries_.empty() || entries_.back().replica < replica;
  }

  /// Adds the entry if it is missing.
  T& operator[](const ReplicaId& replica) {
    const std::size_t at = position(replica, size());
    if (at == size()) return entries_.emplace_back(replica).value;
    if (entries_[at].replica != replica) entries_.emplace(entries_.nth(at), replica);
    return entries_[at].value;
  }

  /// Calls `join(ours, theirs)` for each of the other's entries, and returns whether any call
  /// returned true. Linear when both hold the same replicas, logarithmic for one entry.
  template <class Join>
  bool merge(const ReplicaMap& other, Join join) {
    const std::size_t known = size();
    bool changed = false;
    std::size_t next = 0;
    for (const auto& [replica, theirs] : other) {
      const auto is_next = [&, &name = replica] {
        return next < known && entries_[next].replica == name;
      };
      if (!is_next()) next = position(replica, known);
      changed |=
          join(is_next() ? entries_[next++].value : entries_.emplace_back(replica).value, theirs);
    }
    if (size() > known) {
      // Not `inplace_merge`, for which Clang reports libstdc++ 12's deprecated code to the user.
      decltype(entries_) merged;
      merged.reserve(size());
      const auto first = std::make_move_iterator(entries_.begin());
      const auto middle = std::make_move_iterator(entries_.nth(known));
      std::merge(first, middle, middle, std::make_move_iterator(entries_.end()),
                 std::back_inserter(merged),
                 [](const Entry& a, const Entry& b) { return a.replica < b.replica; });
      entries_ = std::move(merged);
    }
    return changed;
  }

  friend bool operator==(const ReplicaMap&, const ReplicaMap&) = default;

 private:
  // Where the replica is, or belongs, among the first `count` entries.
  [[nodiscard]] std::size_t position(const ReplicaId& replica, std::size_t count) const {
    const auto is_before = [&](const Entry& entry) { return entry.replica < replica; };
    return static_cast<std::size_t>(std::partition_point(begin(), begin() + count, is_before) -
                                    begin());
  }

  boost::container::small_vector<Entry, 1> entries_;
};

}  // namespace joinery::detail
