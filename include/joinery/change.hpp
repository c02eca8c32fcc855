#pragma once

#include <joinery/codec.hpp>
#include <joinery/replica_id.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace joinery {

/// Names an item of a list or tree for good, and alike at every replica. An empty one is the root
/// of a tree. It has a `Codec`, so it can be stored as a value.
struct ItemId {
  ReplicaId replica;
  std::uint64_t counter = 0;

  friend std::strong_ordering operator<=>(const ItemId&, const ItemId&) = default;
};

/// The length of some text, in each unit that editors count in.
struct Extent {
  std::size_t code_points = 0;
  std::size_t bytes = 0;
  std::size_t utf16 = 0;

  friend bool operator==(const Extent&, const Extent&) = default;
};

/// One step from a value to a part of it.
struct Step {
  enum class Kind : std::uint8_t {
    member,   ///< Of a record, by `name`.
    key,      ///< Of a map. `name` has its encoded bytes.
    element,  ///< Of a set. Likewise.
    item,     ///< Of a list or tree, by `item`.
  };

  Step() = default;
  explicit Step(ItemId id) : kind(Kind::item), item(std::move(id)) {}
  Step(Kind of, std::string text)
      : kind(of), owner_(std::make_shared<const std::string>(std::move(text))) {
    name = *owner_;
  }

  /// The key or the element.
  template <class T>
  [[nodiscard]] T as() const {
    return detail::from_bytes<T>(name);
  }

  friend std::strong_ordering operator<=>(const Step& a, const Step& b) {
    return std::tie(a.kind, a.name, a.item) <=> std::tie(b.kind, b.name, b.item);
  }
  friend bool operator==(const Step& a, const Step& b) { return std::is_eq(a <=> b); }

  Kind kind = Kind::member;
  std::string_view name;  ///< Valid for as long as this step, or a copy of it.
  ItemId item;

 private:
  std::shared_ptr<const std::string> owner_;  // Many changes may lie under one long key.
};

/// The steps from the outermost value. It is empty for that value itself.
using Path = std::vector<Step>;

/// One thing that a merge changed. Apply a merge's changes in order: each index counts from what
/// the earlier ones left.
struct Change {
  enum class Kind : std::uint8_t {
    spliced,   ///< A text lost `erased` after `start`, and got `text` there.
    inserted,  ///< A key, an element, or an item at `parent` and `index`. Read its value whole:
               ///< this merge reports nothing from within it.
    erased,    ///< A key, an element, or the item at `parent` and `index` with those under it.
    moved,     ///< An item went from `old_parent` and `old_index` to `parent` and `index`.
    updated,   ///< A register, counter or flag took in a write. Its value may be the same.
  };

  Kind kind = Kind::updated;
  Path path;  ///< To what changed, so it ends with the key, element or item.

  Extent start;
  Extent erased;
  std::string text;

  ItemId parent;
  std::size_t index = 0;
  ItemId old_parent;
  std::size_t old_index = 0;
};

template <>
struct Codec<ItemId> {
  static std::string encode(const ItemId& id);
  static ItemId decode(std::string_view bytes);
};

}  // namespace joinery

template <>
struct std::hash<joinery::ItemId> {
  std::size_t operator()(const joinery::ItemId& id) const noexcept {
    return (std::hash<joinery::ReplicaId>{}(id.replica) * 31) + id.counter;
  }
};
