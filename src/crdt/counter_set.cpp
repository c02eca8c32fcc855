#include <joinery/detail/counter_set.hpp>

#include <algorithm>

namespace joinery::detail {
namespace {

bool covers(Run outer, Run inner) { return outer.first <= inner.first && inner.last <= outer.last; }

bool touches(Run a, Run b) { return a.first - 1 <= b.last && b.first - 1 <= a.last; }

Run spanning(Run a, Run b) {
  return {.first = std::min(a.first, b.first), .last = std::max(a.last, b.last)};
}

}  // namespace

bool CounterSet::insert_anywhere(Run run) {
  if (covers(lowest_, run)) return false;
  auto next = others_.lower_bound(run.first - 1);
  while (next != others_.end()) {
    const Run neighbour{.first = next->second, .last = next->first};
    if (covers(neighbour, run)) return false;
    if (!touches(neighbour, run)) break;
    run = spanning(run, neighbour);
    next = others_.erase(next);
  }
  if (touches(lowest_, run)) {
    lowest_ = spanning(lowest_, run);
    return true;
  }
  if (run.first < lowest_.first) std::swap(run, lowest_);
  others_.emplace_hint(next, run.last, run.first);
  return true;
}

std::optional<Run> CounterSet::take(Run run) {
  const std::optional<Run> held = run_from(run.first);
  if (!held || held->first > run.last) return std::nullopt;
  if (*held != lowest_) {
    others_.erase(held->last);
  } else if (others_.empty()) {
    lowest_ = {};
  } else {
    const auto next = others_.extract(others_.begin());
    lowest_ = {.first = next.mapped(), .last = next.key()};
  }
  if (held->first < run.first) insert({.first = held->first, .last = run.first - 1});
  if (held->last > run.last) insert({.first = run.last + 1, .last = held->last});
  return Run{.first = std::max(held->first, run.first), .last = std::min(held->last, run.last)};
}

CounterSet CounterSet::without(const CounterSet& other) const {
  CounterSet rest;
  for_each_run([&](Run run) { other.for_each_gap(run, [&](Run gap) { rest.insert(gap); }); });
  return rest;
}

}  // namespace joinery::detail
