#pragma once

#include <joinery/detail/dotted.hpp>
#include <joinery/detail/map_store.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace joinery {
namespace detail {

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
template <Ordered Key, DottedType Value, class Place = detail::Whole>
class OrMap : public detail::Dotted<OrMap<Key, Value>, detail::MapStore<Key, typename Value::Store>,
                                    Place> {
 public:
  using Store = detail::MapStore<Key, typename Value::Store>;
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
    return typename Value::template At<Under>(Under(std::move(parent), std::move(key)));
  }
};

}  // namespace joinery
