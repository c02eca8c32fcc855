#include "crdt/document/undo_history.hpp"

#include "crdt/document/patches.hpp"

#include <algorithm>
#include <utility>

namespace joinery::detail {

Id Redirects::follow(Id id) const {
  for (auto next = targets_.lower_bound(id); next != targets_.end() && next->second.from <= id;
       next = targets_.lower_bound(id)) {
    id = next->second.to + (id - next->second.from);
  }
  return id;
}

void Redirects::divide(Run ids, const std::function<void(Run)>& target,
                       const std::function<void(Run)>& rest) const {
  for (auto next = targets_.lower_bound(ids.first);
       next != targets_.end() && next->second.from <= ids.last && ids.first <= ids.last; ++next) {
    const auto [from, to] = next->second;
    if (from > ids.first) rest({.first = ids.first, .last = from - 1});
    const Run part{.first = std::max(from, ids.first), .last = std::min(next->first, ids.last)};
    target(run_of(to + (part.first - from), length_of(part)));
    ids.first = part.last + 1;
  }
  if (ids.first <= ids.last) rest(ids);
}

void UndoHistory::record(Action action) {
  if (!reverting_) redo_.clear();
  std::deque<Actions>& steps = reverting_ == Direction::undo ? redo_ : undo_;
  if (!std::exchange(is_open_, true)) steps.emplace_back();
  if (steps.size() > kMaxSteps) steps.pop_front();

  Actions& step = steps.back();
  const auto is_typing = [](const Action& each) {
    return each.kind == Action::Kind::inserted_text;
  };
  if (!step.empty() && is_typing(step.back()) && is_typing(action) &&
      step.back().ids.last + 1 == action.ids.first && step.back().route == action.route) {
    step.back().ids.last = action.ids.last;
  } else {
    step.push_back(std::move(action));
  }
}

std::uint64_t UndoHistory::ids_to_revert(Direction direction) const {
  std::uint64_t count = 0;
  const auto add = [&](Run ids) { count = std::min(count + length_of(ids), kMaxCounter + 1); };
  for (const Action& action : (direction == Direction::undo ? undo_ : redo_).back()) {
    add(action.ids);
    if (!action.contents) continue;
    for (const Section& section : action.contents->sections) for_each_held(section, add);
  }
  return count;
}

UndoHistory::Actions UndoHistory::begin_revert(Direction direction) {
  std::deque<Actions>& steps = direction == Direction::undo ? undo_ : redo_;
  Actions step = std::move(steps.back());
  steps.pop_back();
  reverting_ = direction;
  is_open_ = false;
  return step;
}

void UndoHistory::end_revert() {
  reverting_.reset();
  is_open_ = false;
}

std::vector<Run> UndoHistory::successors(Run ids, const Redirects& first) const {
  std::vector<Run> current;
  std::vector<Run> old{ids};
  const auto look_further = [&](Run run) { old.push_back(run); };
  while (!old.empty()) {
    ids = old.back();
    old.pop_back();
    first.divide(ids, look_further, [&](Run rest) {
      copied.divide(rest, look_further, [&](Run run) { current.push_back(run); });
    });
  }
  return current;
}

}  // namespace joinery::detail
