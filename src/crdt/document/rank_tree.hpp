#pragma once

#include "crdt/document/utf8.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace joinery::detail {

/// An `Extent` in half the room. Differences wrap around.
struct Weight {
  Weight() = default;
  explicit Weight(const Extent& extent)
      : code_points(static_cast<std::uint32_t>(extent.code_points)),
        bytes(static_cast<std::uint32_t>(extent.bytes)),
        utf16(static_cast<std::uint32_t>(extent.utf16)) {}

  [[nodiscard]] Extent extent() const { return {code_points, bytes, utf16}; }

  Weight& operator+=(const Weight& other) {
    code_points += other.code_points;
    bytes += other.bytes;
    utf16 += other.utf16;
    return *this;
  }

  std::uint32_t code_points = 0;
  std::uint32_t bytes = 0;
  std::uint32_t utf16 = 0;
};

/// Keeps numbered entries in an order, and finds one by the sum of the weights before it. It is a
/// B-tree from which nothing is ever removed.
class RankTree {
 public:
  using Entry = std::uint32_t;
  static constexpr Entry kNone = ~Entry{0};

  struct Found {
    Entry entry = kNone;
    Extent before;
  };

  RankTree() = default;

  /// `weights` is by entry, and may have some that `order` lacks.
  RankTree(std::vector<Entry> order, std::span<const Weight> weights);

  [[nodiscard]] Extent total() const { return total_.extent(); }
  [[nodiscard]] Extent before(Entry entry) const;

  /// The entry that covers that offset, which must be less than the total.
  template <Unit kUnit>
  [[nodiscard]] Found find(std::size_t offset) const {
    Weight passed;
    for (const Branch* branch = &branches_[root_];;) {
      std::size_t slot = 0;
      while (passed.extent().*kUnit + branch->weights[slot].extent().*kUnit <= offset) {
        passed += branch->weights[slot++];
      }
      if (branch->is_lowest) return {.entry = branch->children[slot], .before = passed.extent()};
      branch = &branches_[branch->children[slot]];
    }
  }

  /// kNone stands both before the first entry and after the last.
  [[nodiscard]] Entry next(Entry entry) const { return following<false>(entry); }
  [[nodiscard]] Entry next_with_weight(Entry entry) const { return following<true>(entry); }
  [[nodiscard]] Entry previous(Entry entry) const;

  /// The new entry weighs nothing.
  void insert_after(Entry before, Entry entry);

  void add(Entry entry, const Extent& difference) {
    const Weight weight(difference);
    total_ += weight;
    for (Place place = places_[entry]; place != kNone; place = branches_[place / kFanout].place) {
      branches_[place / kFanout].weights[place % kFanout] += weight;
    }
  }

 private:
  static constexpr std::uint32_t kFanout = 16;
  using Place = std::uint32_t;  // A branch's number times kFanout, plus a slot.

  struct Branch {
    Place place = kNone;
    std::uint16_t size = 0;
    bool is_lowest = true;  // Its children are entries, and not branches.
    std::array<std::uint32_t, kFanout> children{};
    std::array<Weight, kFanout> weights{};
  };

  template <bool kNeedsWeight>
  [[nodiscard]] Entry following(Entry entry) const;
  [[nodiscard]] Weight sum(std::uint32_t branch) const;
  std::uint32_t add_branch(bool is_lowest);
  void put(std::uint32_t branch, std::uint32_t slot, std::uint32_t child, Weight weight);
  void insert(std::uint32_t branch, std::uint32_t slot, std::uint32_t child, Weight weight);
  void split(std::uint32_t branch);

  std::vector<Branch> branches_;  // None is full.
  std::vector<Place> places_;     // By entry.
  std::uint32_t root_ = 0;
  Weight total_;
};

template <bool kNeedsWeight>
RankTree::Entry RankTree::following(Entry entry) const {
  if (branches_.empty()) return kNone;
  Place place = entry == kNone ? root_ * kFanout : places_[entry] + 1;
  while (true) {
    const Branch& branch = branches_[place / kFanout];
    const std::uint32_t slot = place % kFanout;
    if (slot == branch.size) {
      if (branch.place == kNone) return kNone;
      place = branch.place + 1;
    } else if (kNeedsWeight && branch.weights[slot].code_points == 0) {
      ++place;
    } else if (branch.is_lowest) {
      return branch.children[slot];
    } else {
      place = branch.children[slot] * kFanout;
    }
  }
}

}  // namespace joinery::detail
