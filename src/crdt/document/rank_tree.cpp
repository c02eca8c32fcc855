#include "crdt/document/rank_tree.hpp"

#include <algorithm>
#include <utility>

namespace joinery::detail {

RankTree::RankTree(std::vector<Entry> order, std::span<const Weight> weights)
    : places_(weights.size(), kNone) {
  if (order.empty()) return;
  constexpr std::uint32_t kFill = kFanout - 2;
  branches_.reserve((order.size() / (kFill - 1)) + 8);
  for (bool is_lowest = true; is_lowest || order.size() > 1; is_lowest = false) {
    std::vector<std::uint32_t> above;
    for (std::span rest(order); !rest.empty(); rest = rest.subspan(branches_.back().size)) {
      const std::uint32_t branch = above.emplace_back(add_branch(is_lowest));
      const auto size = static_cast<std::uint16_t>(std::min<std::size_t>(kFill, rest.size()));
      for (std::uint32_t slot = 0; slot < size; ++slot) {
        put(branch, slot, rest[slot], is_lowest ? weights[rest[slot]] : sum(rest[slot]));
      }
      branches_.back().size = size;
    }
    order = std::move(above);
  }
  root_ = order.front();
  total_ = sum(root_);
}

Extent RankTree::before(Entry entry) const {
  Weight passed;
  for (Place place = places_[entry]; place != kNone; place = branches_[place / kFanout].place) {
    const Branch& branch = branches_[place / kFanout];
    for (std::uint32_t slot = 0; slot < place % kFanout; ++slot) passed += branch.weights[slot];
  }
  return passed.extent();
}

RankTree::Entry RankTree::previous(Entry entry) const {
  Place place = places_[entry];
  while (place % kFanout == 0) {
    place = branches_[place / kFanout].place;
    if (place == kNone) return kNone;
  }
  const Branch* branch = &branches_[place / kFanout];
  std::uint32_t child = branch->children[(place % kFanout) - 1];
  while (!branch->is_lowest) {
    branch = &branches_[child];
    child = branch->children[branch->size - 1U];
  }
  return child;
}

void RankTree::insert_after(Entry before, Entry entry) {
  if (entry >= places_.size()) places_.resize(std::size_t{entry} + 1, kNone);
  Place place = 0;  // The first branch stays the first of the lowest.
  if (before != kNone) place = places_[before] + 1;
  if (branches_.empty()) add_branch(true);
  insert(place / kFanout, place % kFanout, entry, {});
}

Weight RankTree::sum(std::uint32_t branch) const {
  Weight total;
  for (std::uint32_t slot = 0; slot < branches_[branch].size; ++slot) {
    total += branches_[branch].weights[slot];
  }
  return total;
}

std::uint32_t RankTree::add_branch(bool is_lowest) {
  branches_.emplace_back().is_lowest = is_lowest;
  return static_cast<std::uint32_t>(branches_.size() - 1);
}

inline void RankTree::put(std::uint32_t branch, std::uint32_t slot, std::uint32_t child,
                          Weight weight) {
  Branch& into = branches_[branch];
  into.children[slot] = child;
  into.weights[slot] = weight;
  (into.is_lowest ? places_[child] : branches_[child].place) = (branch * kFanout) + slot;
}

void RankTree::insert(std::uint32_t branch, std::uint32_t slot, std::uint32_t child,
                      Weight weight) {
  Branch& into = branches_[branch];
  for (std::uint32_t at = into.size++; at > slot; --at) {
    put(branch, at, into.children[at - 1], into.weights[at - 1]);
  }
  put(branch, slot, child, weight);
  if (into.size == kFanout) split(branch);
}

void RankTree::split(std::uint32_t branch) {
  constexpr std::uint16_t kHalf = kFanout / 2;
  const std::uint32_t sibling = add_branch(branches_[branch].is_lowest);
  for (std::uint32_t slot = kHalf; slot < kFanout; ++slot) {
    put(sibling, slot - kHalf, branches_[branch].children[slot], branches_[branch].weights[slot]);
  }
  branches_[branch].size = branches_[sibling].size = kHalf;
  if (branch == root_) {
    root_ = add_branch(false);
    insert(root_, 0, branch, {});
  }
  const Place place = branches_[branch].place;
  branches_[place / kFanout].weights[place % kFanout] = sum(branch);
  insert(place / kFanout, (place % kFanout) + 1, sibling, sum(sibling));
}

}  // namespace joinery::detail
