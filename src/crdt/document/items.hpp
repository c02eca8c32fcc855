#pragma once

#include "crdt/document/sequence.hpp"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace joinery::detail {

/// The items of a list or tree. Each lies in one placement: that of its insert, or of a move.
///
/// Moves take effect in order of time and then of dot, and one that would make a cycle is skipped.
/// So when a move arrives late, the later ones are taken back and made again. A deleted item is
/// hidden, and still takes part.
class Items {
 public:
  struct Location {
    Id parent = 0;
    std::size_t index = 0;
  };

  /// Hears where an item was and where it now is; nothing stands for out of sight. It may be empty.
  using Observer = std::function<void(Id item, std::optional<Location>, std::optional<Location>)>;

  Items(const Replicas& replicas, Body body) : replicas_(replicas), body_(body) {}

  [[nodiscard]] Body body() const { return body_; }

  /// Whether the item reaches the root with nothing deleted on the way. The root does.
  [[nodiscard]] bool contains(Id item) const;
  [[nodiscard]] bool is_deleted(Id item) const;

  /// Whether it has its value, though it may be hidden.
  [[nodiscard]] bool keeps(Id item) const {
    const Entry* entry = find(item);
    return entry != nullptr && entry->item == entry && !entry->placement.is_deleted;
  }

  /// For these, `contains(item)` must be true.
  [[nodiscard]] Location locate(Id item) const { return locate(entries_.at(item)); }
  [[nodiscard]] Id placement_of(Id item) const { return entries_.at(item).shown->placement.id; }
  [[nodiscard]] const std::string& value(Id item) const {
    return entries_.at(item).placement.value;
  }
  [[nodiscard]] bool lies_within(Id item, Id ancestor) const;
  [[nodiscard]] std::size_t child_count(Id parent) const;
  [[nodiscard]] std::vector<Id> children(Id parent, std::size_t index, std::size_t count) const;
  [[nodiscard]] Anchor anchor_at(const Location& location);
  [[nodiscard]] Anchor anchor_before(Id placement) const;

  /// The time of the latest move.
  [[nodiscard]] std::uint64_t time() const { return time_; }

  /// In order of id, whether placed or waiting.
  template <class Visit>
  void for_each_placement(Visit visit) const {
    for (const auto& [id, entry] : entries_) visit(entry.placement);
  }
  [[nodiscard]] const CounterSet& deleted_early() const { return deleted_early_; }

  /// Returns whether any of it was news.
  bool erase(Run items, const Observer& observer);

  /// Its id must be new. A move takes effect at the next `settle`.
  void add(Placement placement, const Observer& observer);
  void settle(const Observer& observer);

 private:
  struct Entry {
    Placement placement;
    bool is_placed = false;
    Entry* parent = nullptr;  // Once it is placed.
    Entry* item = nullptr;
    Entry* winner = nullptr;  // For an item: its placement.
    Entry* shown = nullptr;   // The same, except that it lags behind during `settle`.
  };

  struct LoggedMove {
    Entry* move;
    Entry* replaced = nullptr;  // Null if it was skipped.
  };

  [[nodiscard]] const Entry* find(Id id) const;
  [[nodiscard]] static bool is_in_sight(const Entry* item);
  [[nodiscard]] Location locate(const Entry& item) const;
  [[nodiscard]] std::optional<Location> observed(const Entry& item, const Observer& observer) const;
  [[nodiscard]] bool precedes(const Entry* a, const Entry* b) const;

  bool try_to_place(Entry& entry, const Observer& observer);
  std::vector<Entry*> take_latest_moves();
  std::vector<Entry*> replay_moves();
  void show_winner(Entry& item, const Observer& observer);
  void report_arrival(Id parent, const Observer& observer) const;

  const Replicas& replicas_;
  Body body_;
  std::map<Id, Entry> entries_;
  std::map<Id, Sequence> children_;    // By parent.
  std::multimap<Id, Entry*> waiting_;  // By the placement that it needs.
  CounterSet deleted_early_;
  std::vector<LoggedMove> log_;  // Of a tree, in order.
  std::vector<Entry*> unsettled_;
  std::uint64_t time_ = 0;
};

}  // namespace joinery::detail
