#pragma once

#include <joinery/detail/dotted.hpp>
#include <joinery/detail/generated.hpp>
#include <joinery/detail/map_store.hpp>
#include <joinery/enable_wins_flag.hpp>

#include <cstddef>
#include <optional>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

namespace joinery {
namespace detail {

/// Any dotted type stands in for a wrong value, so that the only error is the one that explains it.
template <class Value>
using OrMapValue = std::conditional_t<DottedType<Value>, Value, joinery::EnableWinsFlag>;

/// The place of the value under one key of the map at `Parent`.
template <class Parent, class Key>
class Under {
 public:
  Under(Parent parent, Key key) : parent_(std::move(parent)), key_(std::move(key)) {}

  [[nodiscard]] const auto& store() const { return parent_.store().at(key_); }
  auto erase(const Dots& retired) {
    refuse_nan(key_, "a key");
    return parent_.erase(retired);
  }
  template <class Value>
  auto write(const Dots& retired, const ReplicaId& self, const Value& value) {
    refuse_nan(key_, "a key");
    return parent_.write(retired, self, Keyed<Key, Value>{key_, value});
  }

 private:
  Parent parent_;
  Key key_;
};

}  // namespace detail

/// A map of dotted types, in which a write beats a concurrent remove of its key: the remove undoes
/// only what it has seen under that key. A key is there while its value holds something, and leaves
/// nothing behind. An update throws `std::invalid_argument` for a key that is NaN.
///
///     OrMap<std::string, OrSet<std::string>> tags;
///     auto delta = tags["photo"].add("a", "sunset");
///
/// A dotted type: it also has `merge`, `summary` and `missing`, and can be a value of an `OrMap`.
template <Ordered Key, class Value, class Place = detail::Whole>
class OrMap
    : public detail::Dotted<OrMap<Key, Value>,
                            detail::MapStore<Key, typename detail::OrMapValue<Value>::Store>,
                            Place> {
  static_assert(
      DottedType<Value>,
      "An OrMap holds an OrSet, MvRegister, flag or OrMap. For a record, text, list, tree, "
      "counter or LwwRegister use joinery::Map, and for plain values LwwMap.");
  using Nested = detail::OrMapValue<Value>;

 public:
  using Store = detail::MapStore<Key, typename Nested::Store>;
  template <class Elsewhere>
  using At = OrMap<Key, Value, Elsewhere>;
  using detail::Dotted<OrMap<Key, Value>, Store, Place>::Dotted;

  [[nodiscard]] bool contains(const Key& key) const {
    return this->store().entries().contains(key);
  }
  [[nodiscard]] std::size_t size() const { return this->store().entries().size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// In order.
  [[nodiscard]] std::vector<Key> keys() const {
    std::vector<Key> keys;
    for (const auto& entry : this->store().entries()) keys.push_back(entry.first);
    return keys;
  }

  /// A handle with the reads and updates of `Value`; a missing key reads as an empty one. Its
  /// updates return the outermost map's delta. It is valid until that map is moved or destroyed.
  [[nodiscard]] auto operator[](Key key) { return handle(this->place(), std::move(key)); }
  [[nodiscard]] auto operator[](Key key) const { return handle(this->place(), std::move(key)); }

  /// Visits pairs of a key and its handle, in order of key. Removing the key that an iterator is at
  /// is safe. Any other change to the keys invalidates it.
  [[nodiscard]] auto begin() { return iterate(this->place()); }
  [[nodiscard]] auto begin() const { return iterate(this->place()); }
  [[nodiscard]] auto end() { return decltype(begin())(); }
  [[nodiscard]] auto end() const { return decltype(begin())(); }

  /// As `merge`, and appends each key under which a write came or went to `changed`, in order.
  bool merge_and_report(const OrMap& other, std::vector<Key>& changed)
    requires std::same_as<Place, detail::Whole>
  {
    std::set<Key, detail::NanLast<Key>> keys;
    const auto removed = [&](const detail::Dot& dot) {
      if (const Key* key = this->store().key_of(dot)) keys.insert(*key);
    };
    this->preview(other, removed,
                  [&](const detail::Dot&, const auto& value) { keys.insert(value.key); });
    changed.insert(changed.end(), keys.begin(), keys.end());
    return this->merge(other);
  }

  /// Returns the delta, which is empty if this replica does not hold the key.
  auto remove(const Key& key) {
    detail::refuse_nan(key, "a key");
    return this->erase(this->store().at(key).dots());
  }

  /// Removes every key that this replica holds, and returns the delta.
  auto clear() { return this->erase(this->store().dots()); }

 private:
  template <class Parent>
  static auto handle(Parent parent, Key key) {
    using Under = detail::Under<Parent, Key>;
    return typename Nested::template At<Under>(Under(std::move(parent), std::move(key)));
  }

  template <class Parent>
  [[nodiscard]] auto iterate(Parent parent) const {
    using Entry = std::pair<const Key, decltype(handle(parent, std::declval<Key>()))>;
    const auto& entries = this->store().entries();
    return detail::Generated<Entry>(
        [parent, next = entries.begin(), left = entries.size()]() mutable -> std::optional<Entry> {
          if (left == 0) return std::nullopt;
          --left;
          const Key& key = (next++)->first;
          return Entry(key, handle(parent, key));
        });
  }
};

}  // namespace joinery
