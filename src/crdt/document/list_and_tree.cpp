#include <joinery/detail/items.hpp>

#include "crdt/document/edit.hpp"

#include <stdexcept>

namespace joinery::detail {
namespace {

// The root is in every tree.
std::optional<Id> find_in(View items, const ItemId& item) {
  const std::optional<Id> id = items.state.replicas.find(item);
  return id == 0 || (id && items.node.items && items.node.items->contains(*id)) ? id : std::nullopt;
}

Id parent_in(View items, const ItemId& parent) {
  const std::optional<Id> id = find_in(items, parent);
  if (!id) throw std::out_of_range("the item is not there: it was deleted, or has not arrived");
  return *id;
}

Id item_in(View items, const ItemId& item) {
  const Id id = parent_in(items, item);
  if (id == 0) throw std::out_of_range("the root is not an item");
  return id;
}

std::size_t count_under(const Node& node, Id parent) {
  return node.items ? node.items->child_count(parent) : 0;
}

std::vector<Id> ids_under(View items, Id parent, std::size_t index, std::size_t count) {
  check_range(index, count, count_under(items.node, parent));
  return count == 0 ? std::vector<Id>() : items.node.items->children(parent, index, count);
}

}  // namespace

std::size_t child_count(View items, const ItemId& parent) {
  return count_under(items.node, parent_in(items, parent));
}

std::vector<ItemId> child_ids(View items, const ItemId& parent) {
  const Id above = parent_in(items, parent);
  std::vector<ItemId> ids;
  for (const Id id : ids_under(items, above, 0, count_under(items.node, above))) {
    ids.push_back(items.state.replicas.item_id(id));
  }
  return ids;
}

ItemId child_id(View items, const Position& position) {
  return items.state.replicas.item_id(
      ids_under(items, parent_in(items, position.parent), position.index, 1).front());
}

bool has_item(View items, const ItemId& item) { return find_in(items, item).value_or(0) != 0; }

Position item_position(View items, const ItemId& item) {
  const Id id = item_in(items, item);
  const auto [parent, index] = items.node.items->locate(id);
  return {.parent = items.state.replicas.item_id(parent), .index = index};
}

std::string_view item_value(View items, const ItemId& item) {
  // A report may tell of an item that the same merge goes on to hide.
  const std::optional<Id> id = items.state.replicas.find(item);
  const bool is_kept = id && items.node.items && items.node.items->keeps(*id);
  const Id kept = is_kept ? *id : item_in(items, item);
  return items.node.items->value(kept);
}

void insert_item(const LocalUpdate& update, Body body, const ReplicaId& self,
                 const Position& position, std::string_view value) {
  Edit edit(update, self);
  const Node& node = edit.node();
  const Id parent = parent_in({update.state, node}, position.parent);
  check_range(position.index, 0, count_under(node, parent));
  const Anchor anchor = node.items ? node.items->anchor_at({parent, position.index}) : Anchor();
  edit.insert_item(body, parent, anchor, std::string(value));
  edit.commit();
}

void move_item(const LocalUpdate& update, const ReplicaId& self, const ItemId& item,
               const Position& position) {
  Edit edit(update, self);
  const Id id = item_in({update.state, edit.node()}, item);
  Items::Location to{parent_in({update.state, edit.node()}, position.parent), position.index};
  Items& items = *edit.node().items;
  if (items.lies_within(to.parent, id)) {
    throw std::invalid_argument("an item cannot be moved under itself");
  }
  const Items::Location from = items.locate(id);
  const bool stays_beside = from.parent == to.parent;
  check_range(to.index, stays_beside ? 1 : 0, items.child_count(to.parent));
  if (stays_beside && to.index == from.index) {
    edit.abandon();
    return;
  }
  if (stays_beside && to.index > from.index) ++to.index;
  edit.move_item(id, to.parent, items.anchor_at(to));
  edit.commit();
}

void erase_items(const LocalUpdate& update, const Position& first, std::size_t count) {
  const ReplicaId nobody;
  Edit edit(update, nobody);
  const View items{update.state, edit.node()};
  std::vector<Id> erased = ids_under(items, parent_in(items, first.parent), first.index, count);
  if (erased.empty()) {
    edit.abandon();
    return;
  }
  for (std::size_t next = 0; next < erased.size(); ++next) {
    const Id item = erased[next];
    edit.erase_item(item);
    const std::vector<Id> children = ids_under(items, item, 0, count_under(items.node, item));
    erased.insert(erased.end(), children.begin(), children.end());
  }
  edit.commit();
}

}  // namespace joinery::detail
