#pragma once

#include "check/specs/seen.hpp"

#include <bitset>
#include <optional>
#include <vector>

namespace joinery::checker {

/// What some moves and removes may leave, in any correct implementation of a tree.
///
/// A move is *sure* unless it has a rival: a concurrent update of its node, a remove that may have
/// taken its node or its parent, or moves with which it could make a cycle. An implementation may
/// skip a move that has one. So only a sure move rules out the earlier moves of its node.
class TreeHistory {
 public:
  explicit TreeHistory(const Seen& seen);

  /// Whether the node, or one that may have been above it, was removed.
  [[nodiscard]] bool may_be_removed(const Value& node) const;

  /// A remove of the node that nothing can have undone, as its index among the writes.
  [[nodiscard]] std::optional<std::size_t> sure_remove(const Value& node) const;

  /// With null for the root.
  [[nodiscard]] std::vector<Value> possible_parents(const Value& node) const;

 private:
  // Nodes are numbered, with 0 for the root. Each update names at most two.
  using Nodes = std::bitset<(2 * kMaxHistory) + 1>;

  struct Change {
    std::size_t index = 0;
    WriteSet past = 0;
    std::size_t node = 0;
    std::size_t parent = 0;  // Of a move.
  };

  static bool are_concurrent(const Change& a, const Change& b);

  std::size_t number(const Value& node);
  [[nodiscard]] std::size_t number_of(const Value& node) const;
  [[nodiscard]] WriteSet overruled_within(WriteSet writes) const;
  [[nodiscard]] Nodes lineage(std::size_t node, WriteSet overruled) const;
  [[nodiscard]] bool may_take(const Change& remove, std::size_t node) const;
  [[nodiscard]] bool are_rivals(const Change& remove, const Change& move) const;
  [[nodiscard]] bool may_be_in_a_cycle(const Change& move) const;
  [[nodiscard]] bool may_be_cut_off(const Change& move) const;
  [[nodiscard]] bool may_be_repaired_beside(const Change& change) const;
  [[nodiscard]] bool is_sure(const Change& move) const;

  std::vector<Value> names_{Value()};
  std::vector<Change> moves_;
  std::vector<Change> removes_;
  bool is_sequential_ = true;
  WriteSet sure_ = 0;
};

}  // namespace joinery::checker
