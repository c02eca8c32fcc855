#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace joinery::detail {

/// The numbers from `first` to `last`, both included. They start at 1.
struct Run {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  friend bool operator==(const Run&, const Run&) = default;
};

/// Which of one replica's updates have been seen, as runs that neither overlap nor touch. Once the
/// gaps have filled it is a single run from 1: an entry of a version vector.
class CounterSet {
 public:
  [[nodiscard]] bool empty() const { return lowest_.last == 0; }

  /// 0 if empty.
  [[nodiscard]] std::uint64_t highest() const {
    return others_.empty() ? lowest_.last : others_.rbegin()->first;
  }

  [[nodiscard]] bool contains(std::uint64_t counter) const {
    if (counter <= lowest_.last) return counter >= lowest_.first;
    if (others_.empty()) return false;
    const auto run = others_.lower_bound(counter);
    return run != others_.end() && run->second <= counter;
  }

  /// The first run that reaches the counter or lies past it.
  [[nodiscard]] std::optional<Run> run_from(std::uint64_t counter) const {
    if (counter > highest()) return std::nullopt;
    if (counter <= lowest_.last) return lowest_;
    const auto run = others_.lower_bound(counter);
    return Run{.first = run->second, .last = run->first};
  }

  /// Calls `visit(part)` for each part of the run that is not here, in order. It may insert that.
  template <class Visit>
  void for_each_gap(Run run, Visit visit) const {
    for (auto held = run_from(run.first); held && held->first <= run.last;
         held = run_from(run.first)) {
      if (held->first > run.first) visit(Run{.first = run.first, .last = held->first - 1});
      if (held->last >= run.last) return;
      run.first = held->last + 1;
    }
    visit(run);
  }

  /// Removes and returns the first part of the run that is here.
  std::optional<Run> take(Run run);

  /// Returns whether any of it was new.
  bool insert(Run run) {
    if (empty()) {
      lowest_ = run;
    } else if (others_.empty() && run.first - 1 == lowest_.last) {
      lowest_.last = run.last;
    } else {
      return insert_anywhere(run);
    }
    return true;
  }

  bool merge(const CounterSet& other) {
    bool changed = false;
    other.for_each_run([&](Run run) { changed |= insert(run); });
    return changed;
  }

  [[nodiscard]] CounterSet without(const CounterSet& other) const;

  /// In increasing order.
  template <class Visit>
  void for_each_run(Visit visit) const {
    if (empty()) return;
    visit(lowest_);
    for (const auto& [last, first] : others_) visit(Run{.first = first, .last = last});
  }

  friend bool operator==(const CounterSet&, const CounterSet&) = default;

 private:
  bool insert_anywhere(Run run);

  Run lowest_;                                     // Kept apart: one run needs no allocation.
  std::map<std::uint64_t, std::uint64_t> others_;  // From each run's last to its first.
};

}  // namespace joinery::detail
