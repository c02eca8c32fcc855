#include "check/specs/tree_history.hpp"

#include <algorithm>
#include <utility>

namespace joinery::checker {

TreeHistory::TreeHistory(const Seen& seen) {
  WriteSet earlier = 0;
  for (const Seen::Item update : seen) {
    const Change change{.index = update.index,
                        .past = update.past,
                        .node = number(update.arguments.front()),
                        .parent = number(update.arguments.back())};
    (update.name == "move" ? moves_ : removes_).push_back(change);
    is_sequential_ = is_sequential_ && (earlier & ~update.past) == 0;
    earlier |= only_write(update.index);
  }
  // Each sure move rules out others, which may have been the only rivals of more.
  for (WriteSet known = ~sure_; std::exchange(known, sure_) != sure_;) {
    for (const Change& move : moves_) {
      if (!has_write(sure_, move.index) && is_sure(move)) sure_ |= only_write(move.index);
    }
  }
}

bool TreeHistory::are_concurrent(const Change& a, const Change& b) {
  return a.index != b.index && !has_write(a.past, b.index) && !has_write(b.past, a.index);
}

std::size_t TreeHistory::number(const Value& node) {
  const std::size_t found = number_of(node);
  if (found == names_.size()) names_.push_back(node);
  return found;
}

std::size_t TreeHistory::number_of(const Value& node) const {
  return static_cast<std::size_t>(std::ranges::find(names_, node) - names_.begin());
}

// The moves that a sure move among these writes has replaced.
WriteSet TreeHistory::overruled_within(WriteSet writes) const {
  WriteSet overruled = 0;
  for (const Change& later : moves_) {
    if (!has_write(sure_ & writes, later.index)) continue;
    for (const Change& move : moves_) {
      if (move.node == later.node) overruled |= later.past & only_write(move.index);
    }
  }
  return overruled;
}

// The node, and all that the other moves could put above it.
TreeHistory::Nodes TreeHistory::lineage(std::size_t node, WriteSet overruled) const {
  Nodes nodes;
  nodes.set(node);
  for (Nodes known; std::exchange(known, nodes) != nodes;) {
    for (const Change& move : moves_) {
      if (nodes[move.node] && !has_write(overruled, move.index)) nodes.set(move.parent);
    }
  }
  return nodes;
}

bool TreeHistory::may_take(const Change& remove, std::size_t node) const {
  return lineage(node, overruled_within(remove.past))[remove.node];
}

bool TreeHistory::may_be_in_a_cycle(const Change& move) const {
  return !is_sequential_ && lineage(move.parent, overruled_within(move.past))[move.node];
}

bool TreeHistory::are_rivals(const Change& remove, const Change& move) const {
  return !has_write(remove.past, move.index) &&
         (may_take(remove, move.node) || may_take(remove, move.parent));
}

bool TreeHistory::may_be_cut_off(const Change& move) const {
  return std::ranges::any_of(removes_,
                             [&](const Change& remove) { return are_rivals(remove, move); });
}

// Some implementations break a cycle when they read, and write that choice down with their next
// update.
bool TreeHistory::may_be_repaired_beside(const Change& change) const {
  const auto repairs_it = [&](const Change& other) {
    if (!are_concurrent(other, change)) return false;
    const WriteSet absent = ~other.past | overruled_within(other.past);
    return std::ranges::any_of(moves_, [&](const Change& move) {
      return move.node == change.node && !has_write(absent, move.index) &&
             lineage(move.parent, absent)[move.node];
    });
  };
  return std::ranges::any_of(moves_, repairs_it) || std::ranges::any_of(removes_, repairs_it);
}

bool TreeHistory::is_sure(const Change& move) const {
  const auto is_rival = [&](const Change& other) {
    return other.node == move.node && are_concurrent(other, move);
  };
  return std::ranges::none_of(moves_, is_rival) && !may_be_cut_off(move) &&
         !may_be_in_a_cycle(move) && !may_be_repaired_beside(move);
}

bool TreeHistory::may_be_removed(const Value& node) const {
  return std::ranges::any_of(
      removes_, [&](const Change& remove) { return may_take(remove, number_of(node)); });
}

// A move of the node, or of one into or out of its subtree, may bring it back. A remove of what is
// already gone may be skipped, and then an ancestor may come back with it.
std::optional<std::size_t> TreeHistory::sure_remove(const Value& node) const {
  for (const Change& remove : removes_) {
    const auto revives = [&](const Change& move) { return are_rivals(remove, move); };
    const auto forestalls = [&](const Change& other) {
      return other.node != remove.node && !has_write(other.past, remove.index) &&
             may_take(other, remove.node);
    };
    if (names_[remove.node] == node && std::ranges::none_of(moves_, revives) &&
        std::ranges::none_of(removes_, forestalls) && !may_be_repaired_beside(remove))
      return remove.index;
  }
  return std::nullopt;
}

// A node in a cycle, or under one that was removed meanwhile, may be moved up instead.
std::vector<Value> TreeHistory::possible_parents(const Value& node) const {
  const WriteSet overruled = overruled_within(~WriteSet{0});
  Nodes parents;
  for (const Change& move : moves_) {
    if (names_[move.node] != node || has_write(overruled, move.index)) continue;
    parents.set(move.parent);
    if (may_be_in_a_cycle(move) || may_be_cut_off(move)) parents |= lineage(move.parent, 0).set(0);
  }
  std::vector<Value> values;
  for (std::size_t number = 0; number < names_.size(); ++number) {
    if (parents[number] && names_[number] != node) values.push_back(names_[number]);
  }
  return values;
}

}  // namespace joinery::checker
