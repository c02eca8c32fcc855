#pragma once

// What List and Tree share. A list is a tree whose items all lie under the root.

#include <joinery/detail/generated.hpp>
#include <joinery/detail/leaves.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::detail {

struct Position {
  ItemId parent;
  std::size_t index = 0;
};

std::size_t child_count(View items, const ItemId& parent);
std::vector<ItemId> child_ids(View items, const ItemId& parent);
ItemId child_id(View items, const Position& position);
bool has_item(View items, const ItemId& item);

/// These two throw `std::out_of_range` if the item is not there.
Position item_position(View items, const ItemId& item);
std::string_view item_value(View items, const ItemId& item);

void insert_item(const LocalUpdate& update, Body body, const ReplicaId& self,
                 const Position& position, std::string_view value);
void move_item(const LocalUpdate& update, const ReplicaId& self, const ItemId& item,
               const Position& position);
void erase_items(const LocalUpdate& update, const Position& first, std::size_t count);

/// Whether an item is read and updated through a handle, and not stored as a plain value.
template <class T>
concept Replicated = RecordStruct<T> || Mergeable<T>;

/// A handle, or a plain value. That is const so that assigning to it does not compile.
template <class T, class Root>
decltype(auto) item_at(const DocumentPart<Root>& items, const ItemId& item) {
  if constexpr (Replicated<T>) {
    return items.under(Step(item)).template as<T>();
  } else {
    return static_cast<const T>(from_bytes<T>(item_value(items.view(), item)));
  }
}

template <class T>
const Schema& items_schema(Body body) {
  constexpr auto kOf = [](Schema::Kind kind) -> Schema {
    if constexpr (Replicated<T>) {
      return {.kind = kind, .under = schema_under<T>};
    } else {
      return {.kind = kind, .check_value = check_bytes<T>};
    }
  };
  static constexpr Schema kList = kOf(Schema::Kind::list);
  static constexpr Schema kTree = kOf(Schema::Kind::tree);
  return body == Body::list ? kList : kTree;
}

/// What an insert stores, given a plain value or none.
template <class T, class... Value>
std::string initial_value(const Value&... value) {
  static_assert(!Replicated<T> || sizeof...(Value) == 0,
                "A replicated item starts empty. Insert it with no value, and then update it.");
  static_assert(Replicated<T> || sizeof...(Value) == 1,
                "A plain item needs a value. If it is a record, it lacks JOINERY_RECORD.");
  if constexpr (!Replicated<T> && sizeof...(Value) == 1) {
    return to_bytes<T>(value...);
  } else {
    return "";
  }
}

}  // namespace joinery::detail
