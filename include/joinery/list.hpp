#pragma once

#include <joinery/detail/items.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace joinery {
namespace detail {

template <class T, class Base>
class ListOver : public Base {
 public:
  using typename Base::Delta;

  [[nodiscard]] std::size_t size() const { return child_count(this->view(), {}); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] ItemId id(std::size_t index) const { return child_id(this->view(), {{}, index}); }
  [[nodiscard]] std::vector<ItemId> ids() const { return child_ids(this->view(), {}); }
  [[nodiscard]] bool contains(const ItemId& item) const { return has_item(this->view(), item); }
  [[nodiscard]] std::optional<std::size_t> index_of(const ItemId& item) const {
    if (!contains(item)) return std::nullopt;
    return item_position(this->view(), item).index;
  }

  /// A copy of a plain value. For a replicated one, a handle, which follows the item when it moves.
  [[nodiscard]] decltype(auto) operator[](std::size_t index) { return (*this)[id(index)]; }
  [[nodiscard]] decltype(auto) operator[](std::size_t index) const { return (*this)[id(index)]; }
  [[nodiscard]] decltype(auto) operator[](const ItemId& item) {
    return item_at<T>(this->part(), item);
  }
  [[nodiscard]] decltype(auto) operator[](const ItemId& item) const {
    return item_at<T>(this->part(), item);
  }

  /// Visits the items that are there at `begin`, less any that are erased meanwhile.
  [[nodiscard]] auto begin() { return iterate(this->part()); }
  [[nodiscard]] auto begin() const { return iterate(this->part()); }
  [[nodiscard]] auto end() { return decltype(begin())(); }
  [[nodiscard]] auto end() const { return decltype(begin())(); }

  /// Each of these returns the delta. A plain item takes a value, and a replicated one starts
  /// empty.
  Delta insert(const ReplicaId& self, std::size_t index, const T& value) {
    return this->update(insert_item, Body::list, self, Position{{}, index},
                        initial_value<T>(value));
  }
  Delta insert(const ReplicaId& self, std::size_t index) {
    return this->update(insert_item, Body::list, self, Position{{}, index}, initial_value<T>());
  }
  Delta push_back(const ReplicaId& self, const T& value) { return insert(self, size(), value); }
  Delta push_back(const ReplicaId& self) { return insert(self, size()); }
  Delta erase(std::size_t index, std::size_t count = 1) {
    return this->update(erase_items, Position{{}, index}, count);
  }

  /// Afterwards the item has the index `to`.
  Delta move(const ReplicaId& self, std::size_t from, std::size_t to) {
    return this->update(move_item, self, id(from), Position{{}, to});
  }

 private:
  template <class Root>
  [[nodiscard]] auto iterate(const DocumentPart<Root>& list) const {
    using Item = decltype(item_at<T>(list, {}));
    using Found = std::optional<std::remove_const_t<Item>>;
    return generate_from<Item>(ids(), [list](const ItemId& item) {
      return has_item(list.view(), item) ? Found(item_at<T>(list, item)) : Found();
    });
  }
};

}  // namespace detail

/// A list of plain values or of replicated ones. Items that are inserted concurrently are all kept.
/// Of concurrent moves of an item one wins, so it is never duplicated. An erase beats a concurrent
/// move, and every concurrent update within the item.
///
/// An index out of range throws `std::out_of_range`, and changes nothing.
///
/// A document type: it nests in the others, and has the members of `detail::DocumentRoot`.
template <class T>
class List : public detail::ListOver<T, detail::DocumentRoot<List<T>>> {};

namespace detail {

template <class T>
struct Nesting<List<T>> {
  static constexpr Member kMember{.field = 12, .name = "List"};
  template <class Root>
  using Handle = ListOver<T, DocumentPart<Root>>;
  static const Schema& schema() { return items_schema<T>(Body::list); }
};

}  // namespace detail
}  // namespace joinery
