#pragma once

#include <joinery/detail/leaves.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace joinery {
namespace detail {

std::size_t key_count(View map);
bool has_key(View map, std::string_view key);
std::vector<std::string_view> key_names(View map);
void set_key_present(const LocalUpdate& update, const ReplicaId& self, std::string_view key,
                     bool should_be_present);

template <class Key, class Value, class Base>
class MapOver : public Base {
 public:
  using typename Base::Delta;

  [[nodiscard]] bool contains(const Key& key) const { return has_key(this->view(), to_bytes(key)); }
  [[nodiscard]] std::size_t size() const { return key_count(this->view()); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// In order.
  [[nodiscard]] std::vector<Key> keys() const {
    std::vector<Key> keys = from_each<Key>(key_names(this->view()));
    std::ranges::sort(keys, NanLast<Key>());
    return keys;
  }

  /// A handle with the reads and updates of `Value`. A missing key reads as an empty one, and the
  /// first write under it inserts it.
  [[nodiscard]] auto operator[](const Key& key) { return value_at(this->part(), key); }
  [[nodiscard]] auto operator[](const Key& key) const { return value_at(this->part(), key); }

  /// Visits pairs of a key and its handle, in order of key: those that are there at `begin`, less
  /// any that are removed meanwhile.
  [[nodiscard]] auto begin() { return iterate(this->part()); }
  [[nodiscard]] auto begin() const { return iterate(this->part()); }
  [[nodiscard]] auto end() { return decltype(begin())(); }
  [[nodiscard]] auto end() const { return decltype(begin())(); }

  /// Adds the key with an empty value. Returns the delta, which is empty if the key is there.
  Delta insert(const ReplicaId& self, const Key& key) {
    return this->update(set_key_present, self, to_bytes(key), true);
  }

  /// Returns the delta, which is empty if the key is not there.
  Delta remove(const ReplicaId& self, const Key& key) {
    return this->update(set_key_present, self, to_bytes(key), false);
  }

 private:
  template <class Root>
  static auto value_at(const DocumentPart<Root>& map, const Key& key) {
    return map.under({Step::Kind::key, to_bytes(key)}).template as<Value>();
  }

  template <class Root>
  [[nodiscard]] auto iterate(const DocumentPart<Root>& map) const {
    using Entry = std::pair<const Key, Handle<Value, Root>>;
    return generate_from<Entry>(keys(), [map](const Key& key) -> std::optional<Entry> {
      if (!has_key(map.view(), to_bytes(key))) return std::nullopt;
      return Entry(key, value_at(map, key));
    });
  }
};

}  // namespace detail

/// A map of replicated values, such as records. Replicas that insert the same key concurrently
/// share one value. A remove beats every update under the key that had not seen it, so the value
/// goes whole. Each removed key is kept for good, as a tombstone.
///
/// A document type: it nests in the others, and has the members of `detail::DocumentRoot`.
template <Ordered Key, class Value>
class Map : public detail::MapOver<Key, Value, detail::DocumentRoot<Map<Key, Value>>> {};

namespace detail {

template <class Key, class Value>
struct Nesting<Map<Key, Value>> {
  static constexpr Member kMember{.field = 14, .name = "Map"};
  template <class Root>
  using Handle = MapOver<Key, Value, DocumentPart<Root>>;
  static const Schema& schema() {
    static constexpr Schema kSchema{
        .kind = Schema::Kind::map, .check_name = check_bytes<Key>, .under = schema_under<Value>};
    return kSchema;
  }
};

}  // namespace detail
}  // namespace joinery
