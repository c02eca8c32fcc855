#include "crdt/document/undo.hpp"

#include "crdt/document/edit.hpp"

#include <utility>

namespace joinery::detail {
namespace {

Id current_item(const UndoHistory& history, Id item) {
  return history.successors(run_of(item)).front().first;
}

// Brings the route up to date, and returns whether its value is still there.
bool retrace(const DocumentState& state, Route& route) {
  const Node* node = &state.root;
  for (Edge& edge : route) {
    if (edge.kind == Step::Kind::item) edge.number = current_item(*state.history, edge.number);
    node = node->shows(edge) ? node->child(edge) : nullptr;
    if (node == nullptr) return false;
  }
  return true;
}

void revert_in_text(UndoHistory& history, const Action& action, Edit& edit) {
  const Sequence& text = *edit.node().text;
  if (action.kind == Action::Kind::inserted_text) {
    for (const Run& ids : history.successors(action.ids)) {
      text.for_each_part(ids, [&](Run part, std::string_view content) {
        if (!content.empty()) edit.erase_text(part, content);
      });
    }
    return;
  }
  std::string_view rest = action.value;
  const Run erased = run_of(history.copied.follow(action.ids.first), length_of(action.ids));
  text.for_each_part(erased, [&](Run part, std::string_view) {
    const std::string_view content = rest.substr(0, leading(rest, length_of(part)).bytes);
    rest.remove_prefix(content.size());
    history.restored.add(
        part, edit.insert_text(text.anchor_before(part.first), content, length_of(part)).first);
  });
}

void revert_in_list(UndoHistory& history, Action& action, Edit& edit) {
  const Items& items = *edit.node().items;
  const Id old_place = history.copied.follow(action.placement);
  if (action.kind == Action::Kind::erased_item) {
    const Id copy =
        edit.insert_item(Body::list, 0, items.anchor_before(old_place), std::move(action.value));
    history.restored.add(run_of(history.copied.follow(action.ids.first)), copy);
    history.returned.add(run_of(old_place), copy);
    if (action.contents) history.copied.merge(edit.copy_into(copy, std::move(*action.contents)));
    return;
  }
  const Id item = current_item(history, action.ids.first);
  if (!items.contains(item)) return;
  if (action.kind == Action::Kind::inserted_item) {
    edit.erase_item(item);
  } else if (items.placement_of(item) ==
             history.successor(action.target)) {  // No other move has won.
    history.returned.add(run_of(old_place),
                         edit.move_item(item, 0, items.anchor_before(old_place)));
  }
}

// Returns whether anything was left of it.
bool revert_action(DocumentState& state, Action& action, const ReplicaId& self,
                   DocumentState& delta) {
  if (!retrace(state, action.route)) return false;
  Patch patch;
  Edit edit(state, action.route, self, patch);
  if (edit.node().text) {
    revert_in_text(*state.history, action, edit);
  } else {
    revert_in_list(*state.history, action, edit);
  }
  edit.commit();
  return delta.apply(patch);
}

}  // namespace

void revert_step(DocumentState& state, Direction direction, const ReplicaId& self,
                 DocumentState& delta) {
  UndoHistory& history = *state.history;
  for (bool has_acted = false; !has_acted && history.has_step(direction); history.end_revert()) {
    (void)fresh_ids(state.replicas, self, history.ids_to_revert(direction));  // Before any change.
    UndoHistory::Actions step = history.begin_revert(direction);
    for (; !step.empty(); step.pop_back())
      has_acted |= revert_action(state, step.back(), self, delta);
  }
}

}  // namespace joinery::detail
