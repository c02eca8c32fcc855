#pragma once

#include <joinery/detail/items.hpp>

#include <cstddef>
#include <vector>

namespace joinery {

/// The parent of a tree's top items. It has no value.
inline const ItemId kTreeRoot;

namespace detail {

template <class T, class Base>
class TreeOver : public Base {
 public:
  using typename Base::Delta;

  /// Whether the item reaches the root, with nothing removed on the way.
  [[nodiscard]] bool contains(const ItemId& item) const { return has_item(this->view(), item); }
  [[nodiscard]] bool empty() const { return child_count(kTreeRoot) == 0; }

  [[nodiscard]] std::size_t child_count(const ItemId& parent) const {
    return detail::child_count(this->view(), parent);
  }
  [[nodiscard]] ItemId child(const ItemId& parent, std::size_t index) const {
    return child_id(this->view(), {parent, index});
  }
  [[nodiscard]] std::vector<ItemId> children(const ItemId& parent) const {
    return child_ids(this->view(), parent);
  }
  [[nodiscard]] ItemId parent(const ItemId& item) const {
    return item_position(this->view(), item).parent;
  }

  /// Among its parent's children.
  [[nodiscard]] std::size_t index_of(const ItemId& item) const {
    return item_position(this->view(), item).index;
  }

  /// A copy of a plain value, or a handle to a replicated one.
  [[nodiscard]] decltype(auto) operator[](const ItemId& item) {
    return item_at<T>(this->part(), item);
  }
  [[nodiscard]] decltype(auto) operator[](const ItemId& item) const {
    return item_at<T>(this->part(), item);
  }

  /// Each of these returns the delta. A plain item takes a value, and a replicated one starts
  /// empty. The new item is `child(parent, index)`.
  Delta insert(const ReplicaId& self, const ItemId& parent, std::size_t index, const T& value) {
    return this->update(insert_item, Body::tree, self, Position{parent, index},
                        initial_value<T>(value));
  }
  Delta insert(const ReplicaId& self, const ItemId& parent, std::size_t index) {
    return this->update(insert_item, Body::tree, self, Position{parent, index}, initial_value<T>());
  }

  /// Afterwards the item is `child(parent, index)`. Throws `std::invalid_argument` if the parent is
  /// the item itself, or lies under it.
  Delta move(const ReplicaId& self, const ItemId& item, const ItemId& parent, std::size_t index) {
    return this->update(move_item, self, item, Position{parent, index});
  }

  /// Removes the item, and all that lies under it.
  Delta remove(const ItemId& item) {
    return this->update(erase_items, item_position(this->view(), item), std::size_t{1});
  }
};

}  // namespace detail

/// A tree with ordered children. Every replica applies concurrent moves in the same order, and
/// skips one that would make a cycle. A remove beats every concurrent move or update of what it
/// removes, and hides what is concurrently put under that.
///
/// An item that is not in the tree, or an index out of range, throws `std::out_of_range` and
/// changes nothing.
///
/// A document type: it nests in the others, and has the members of `detail::DocumentRoot`.
template <class T>
class Tree : public detail::TreeOver<T, detail::DocumentRoot<Tree<T>>> {};

namespace detail {

template <class T>
struct Nesting<Tree<T>> {
  static constexpr Member kMember{.field = 13, .name = "Tree"};
  template <class Root>
  using Handle = TreeOver<T, DocumentPart<Root>>;
  static const Schema& schema() { return items_schema<T>(Body::tree); }
};

}  // namespace detail
}  // namespace joinery
