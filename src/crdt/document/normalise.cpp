#include "crdt/document/patches.hpp"

#include <algorithm>

namespace joinery::detail {
namespace {

// Sorts, and drops each that `join(before, next)` has added to the one before.
template <class List, class Key, class Join>
void sort_and_join(List& list, Key key, Join join) {
  if (list.size() < 2) return;
  if (!std::ranges::is_sorted(list, {}, key)) std::ranges::sort(list, {}, key);
  auto last = list.begin();
  for (auto next = last + 1; next != list.end(); ++next) {
    if (join(*last, *next)) continue;
    if (++last != next) *last = std::move(*next);
  }
  list.erase(last + 1, list.end());
}

void normalise_runs(Runs& runs) {
  sort_and_join(runs, &Run::first, [](Run& before, const Run& next) {
    if (next.first != before.last + 1) return false;
    before.last = next.last;
    return true;
  });
}

bool join_fragments(Fragment& before, const Fragment& next) {
  const bool joins =
      next.id == before.id + before.length && next.anchor == Anchor{next.id - 1} &&
      (next.bytes == 0 ? before.bytes == 0
                       : before.bytes != 0 && next.offset == before.offset + before.bytes);
  if (joins) {
    before.length += next.length;
    before.bytes += next.bytes;
  }
  return joins;
}

void give_own_table(Patch& patch, const Replicas& replicas) {
  boost::container::small_vector<std::size_t, 4> used;
  for_each_id(patch, [&](Id id) {
    if (used.empty() || used.back() != replica_of(id)) used.push_back(replica_of(id));
  });
  if (used.size() <= 1) {  // As for most keystrokes.
    if (!used.empty()) patch.replicas.push_back(replicas.name(used[0]));
    for_each_id(patch, [](Id& id) { id = counter_of(id); });
    return;
  }
  sort_and_join(used, std::identity(), std::equal_to());
  for (const std::size_t replica : used) patch.replicas.push_back(replicas.name(replica));
  std::ranges::sort(patch.replicas);

  const auto place = [](const auto& sorted, const auto& value) {
    return static_cast<std::size_t>(std::ranges::lower_bound(sorted, value) - sorted.begin());
  };
  boost::container::small_vector<std::size_t, 4> places;
  for (const std::size_t replica : used)
    places.push_back(place(patch.replicas, replicas.name(replica)));
  for_each_id(patch,
              [&](Id& id) { id = make_id(places[place(used, replica_of(id))], counter_of(id)); });
}

}  // namespace

void normalise(Patch& patch, const Replicas& replicas) {
  constexpr auto kNever = [](const auto&, const auto&) { return false; };
  give_own_table(patch, replicas);
  normalise_runs(patch.retired);
  for (Section& section : patch.sections) {
    sort_and_join(section.writes, &Write::id, kNever);
    sort_and_join(section.fragments, &Fragment::id, join_fragments);
    sort_and_join(section.placements, &Placement::id, kNever);
    normalise_runs(section.deleted);
  }
}

}  // namespace joinery::detail
