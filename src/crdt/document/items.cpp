#include "crdt/document/items.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace joinery::detail {

const Items::Entry* Items::find(Id id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

bool Items::is_in_sight(const Entry* item) {
  while (item != nullptr && !item->placement.is_deleted) item = item->shown->parent;
  return item == nullptr;
}

bool Items::contains(Id item) const {
  const Entry* entry = find(item);
  return item == 0 || (entry != nullptr && entry->shown != nullptr && is_in_sight(entry));
}

bool Items::is_deleted(Id item) const {
  const Entry* entry = find(item);
  return entry == nullptr ? deleted_early_.contains(item) : entry->placement.is_deleted;
}

Items::Location Items::locate(const Entry& item) const {
  const Placement& placement = item.shown->placement;
  return {.parent = placement.parent,
          .index = *children_.at(placement.parent).index_of(placement.id)};
}

std::optional<Items::Location> Items::observed(const Entry& item, const Observer& observer) const {
  return observer && is_in_sight(&item) ? std::optional(locate(item)) : std::nullopt;
}

bool Items::lies_within(Id item, Id ancestor) const {
  const Entry* entry = find(item);
  while (entry != nullptr && entry->placement.id != ancestor) entry = entry->shown->parent;
  return entry != nullptr;
}

std::size_t Items::child_count(Id parent) const {
  const auto found = children_.find(parent);
  return found == children_.end() ? 0 : found->second.extent().code_points;
}

std::vector<Id> Items::children(Id parent, std::size_t index, std::size_t count) const {
  std::vector<Id> items;
  if (count == 0) return items;
  children_.at(parent).for_each_visible(index, count, [&](Run placements, std::string_view) {
    auto entry = entries_.find(placements.first);
    for (Id id = placements.first; id <= placements.last; ++id, ++entry)
      items.push_back(entry->second.item->placement.id);
  });
  return items;
}

Anchor Items::anchor_at(const Location& location) {
  const auto found = children_.find(location.parent);
  return found == children_.end() ? Anchor() : found->second.anchor_at(location.index);
}

Anchor Items::anchor_before(Id placement) const {
  return children_.at(entries_.at(placement).placement.parent).anchor_before(placement);
}

bool Items::erase(Run items, const Observer& observer) {
  bool is_news = false;
  for (auto next = entries_.lower_bound(items.first);
       next != entries_.end() && next->first <= items.last; ++next) {
    if (next->first > items.first) is_news |= deleted_early_.insert({items.first, next->first - 1});
    items.first = next->first + 1;
    Entry& item = next->second;
    if (item.placement.is_deleted || item.placement.moved != 0) continue;
    if (item.is_placed) {
      if (const auto before = observed(item, observer)) observer(next->first, before, std::nullopt);
      children_.at(item.shown->placement.parent).hide(run_of(item.shown->placement.id));
    }
    is_news = item.placement.is_deleted = true;
    std::string().swap(item.placement.value);
  }
  return (items.first <= items.last && deleted_early_.insert(items)) || is_news;
}

void Items::add(Placement placement, const Observer& observer) {
  const Id id = placement.id;
  const bool was_deleted = deleted_early_.take(run_of(id)).has_value();
  placement.is_deleted = placement.moved == 0 && (placement.is_deleted || was_deleted);
  if (placement.is_deleted) placement.value = {};
  time_ = std::max(time_, placement.time);
  boost::container::small_vector<Entry*, 4> ready{
      &entries_.emplace_hint(entries_.end(), id, Entry{.placement = std::move(placement)})->second};
  while (!ready.empty()) {
    Entry& entry = *ready.back();
    ready.pop_back();
    if (!try_to_place(entry, observer)) continue;
    const auto [first, last] = waiting_.equal_range(entry.placement.id);
    for (auto waiter = first; waiter != last; ++waiter) ready.push_back(waiter->second);
    waiting_.erase(first, last);
  }
}

bool Items::try_to_place(Entry& entry, const Observer& observer) {
  const Placement& placement = entry.placement;
  std::array<Entry*, 3> needs{};
  for (std::size_t need = 0;
       const Id id : {placement.parent, placement.moved, placement.anchor.id}) {
    if (id != 0) {
      const auto found = entries_.find(id);
      if (found == entries_.end() || !found->second.is_placed) {
        waiting_.emplace(id, &entry);
        return false;
      }
      needs.at(need) = &found->second;
    }
    ++need;
  }
  // No replica writes a placement that fails this. It stays out of sight everywhere.
  const auto [parent, moved, anchor] = needs;
  const auto is_a_move = [](const Entry* other) {
    return other != nullptr && other->item != other;
  };
  if (is_a_move(parent) || is_a_move(moved) || (anchor != nullptr && anchor->parent != parent)) {
    return false;
  }

  entry.is_placed = true;
  entry.parent = parent;
  entry.item = moved == nullptr ? &entry : moved;
  children_.try_emplace(placement.parent, replicas_)
      .first->second.add(run_of(placement.id), placement.anchor,
                         moved == nullptr && !placement.is_deleted, "");
  if (moved != nullptr) {
    unsettled_.push_back(&entry);
  } else {
    entry.winner = entry.shown = &entry;
    if (const auto after = observed(entry, observer)) observer(placement.id, std::nullopt, after);
  }
  return true;
}

bool Items::precedes(const Entry* a, const Entry* b) const {
  if (a->placement.time != b->placement.time) return a->placement.time < b->placement.time;
  return replicas_.precedes(a->placement.id, b->placement.id);
}

void Items::settle(const Observer& observer) {
  if (unsettled_.empty()) return;
  std::vector<std::pair<std::size_t, Entry*>> moved;
  for (Entry* item : body_ == Body::list ? take_latest_moves() : replay_moves()) {
    if (item->winner == item->shown) continue;
    std::size_t depth = 0;
    for (const Entry* above = item; observer && above != nullptr; above = above->winner->parent)
      ++depth;
    moved.emplace_back(depth, item);
  }
  unsettled_.clear();
  // From the top down, so that the observer never sees a cycle.
  std::ranges::stable_sort(moved, {}, &std::pair<std::size_t, Entry*>::first);
  for (const auto& [depth, item] : moved) show_winner(*item, observer);
}

// No move of a list can make a cycle, so each item's latest wins. Returns the items.
std::vector<Items::Entry*> Items::take_latest_moves() {
  std::vector<Entry*> items;
  for (Entry* move : unsettled_) {
    if (precedes(move->item->winner, move)) move->item->winner = move;
    items.push_back(move->item);
  }
  return items;
}

// Returns the items whose winner may have changed.
std::vector<Items::Entry*> Items::replay_moves() {
  const auto is_earlier = [this](const Entry* a, const Entry* b) { return precedes(a, b); };
  std::ranges::sort(unsettled_, is_earlier);
  std::size_t kept = log_.size();
  for (; kept > 0 && precedes(unsettled_.front(), log_[kept - 1].move); --kept) {
    const LoggedMove& later = log_[kept - 1];
    if (later.replaced != nullptr) later.move->item->winner = later.replaced;
  }
  const std::size_t known = log_.size();
  for (Entry* move : unsettled_) log_.push_back({.move = move});
  const auto redone = std::span(log_).subspan(kept);
  std::ranges::inplace_merge(redone, redone.begin() + static_cast<std::ptrdiff_t>(known - kept),
                             is_earlier, &LoggedMove::move);

  std::vector<Entry*> items;
  for (auto& [move, replaced] : redone) {
    const Entry* above = move->parent;
    while (above != nullptr && above != move->item) above = above->winner->parent;
    replaced = above == nullptr ? std::exchange(move->item->winner, move) : nullptr;
    items.push_back(move->item);
  }
  return items;
}

void Items::show_winner(Entry& item, const Observer& observer) {
  if (item.winner == item.shown) return;
  const std::optional<Location> before = observed(item, observer);
  if (!item.placement.is_deleted) {
    children_.at(item.shown->placement.parent).hide(run_of(item.shown->placement.id));
    children_.at(item.winner->placement.parent).show(item.winner->placement.id);
  }
  item.shown = item.winner;
  const std::optional<Location> after = observed(item, observer);
  if (before || after) observer(item.placement.id, before, after);
  if (!before && after) report_arrival(item.placement.id, observer);
}

// Of all that lies under an item which has come into sight.
void Items::report_arrival(Id parent, const Observer& observer) const {
  for (std::vector<Id> parents{parent}; !parents.empty();) {
    parent = parents.back();
    parents.pop_back();
    for (std::size_t index = 0; const Id item : children(parent, 0, child_count(parent))) {
      observer(item, std::nullopt, Location{.parent = parent, .index = index++});
      parents.push_back(item);
    }
  }
}

}  // namespace joinery::detail
