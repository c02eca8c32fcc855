#include <joinery/detail/counter_set.hpp>

#include <algorithm>
#include <vector>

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

CounterSet CounterSet::without(const CounterSet& other) const {
  std::vector<Run> holes;
  other.for_each_run([&](Run run) { holes.push_back(run); });
  CounterSet rest;
  auto hole = holes.begin();
  for_each_run([&](Run run) {
    for (; hole != holes.end() && hole->first <= run.last; ++hole) {
      if (hole->last < run.first) continue;
      if (hole->first > run.first) rest.insert({.first = run.first, .last = hole->first - 1});
      if (hole->last >= run.last) return;  // This hole may reach into the next run too.
      run.first = hole->last + 1;
    }
    rest.insert(run);
  });
  return rest;
}

}  // namespace joinery::detail
