#pragma once

#include <joinery/detail/dot_store.hpp>
#include <joinery/detail/nan.hpp>

#include <cstddef>
#include <utility>

namespace joinery::detail {

/// A value on its way to or from a nested store.
template <class Key, class Rest>
struct Keyed {
  const Key& key;
  const Rest& rest;
};

/// A store per key, with the interface of one `DotStore`. A key is there while it has a dot.
template <class Key, class Inner>
class MapStore {
 public:
  using Entries = KeyMap<Key, Inner>;

  MapStore() = default;
  explicit MapStore(Entries entries) : entries_(std::move(entries)) {
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
      entry->second.for_each([&](const Dot& dot, const auto&) { owners_.insert(dot, entry); });
    }
  }
  MapStore(const MapStore& other) : MapStore(other.entries_) {}
  MapStore(MapStore&&) noexcept = default;
  MapStore& operator=(const MapStore& other) {
    *this = MapStore(other);
    return *this;
  }
  MapStore& operator=(MapStore&&) noexcept = default;
  ~MapStore() = default;

  [[nodiscard]] const Entries& entries() const { return entries_; }

  /// Empty if the key is not there.
  [[nodiscard]] const Inner& at(const Key& key) const {
    static const Inner kEmpty;
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? kEmpty : entry->second;
  }

  [[nodiscard]] std::size_t size() const { return owners_.size(); }
  [[nodiscard]] bool contains(const Dot& dot) const { return owners_.contains(dot); }
  [[nodiscard]] Dots dots() const { return owners_.dots(); }

  /// Null if the dot is not there.
  [[nodiscard]] const Key* key_of(const Dot& dot) const {
    const auto* owner = owners_.find(dot);
    return owner == nullptr ? nullptr : &owner->value->first;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& entry : entries_) {
      entry.second.for_each([&]<class Rest>(const Dot& dot, const Rest& rest) {
        visit(dot, Keyed<Key, Rest>{entry.first, rest});
      });
    }
  }

  template <class Rest>
  void insert(const Dot& dot, const Keyed<Key, Rest>& value) {
    const auto entry = entries_.try_emplace(value.key).first;
    entry->second.insert(dot, value.rest);
    owners_.insert(dot, entry);
  }

  bool erase(const Dot& dot) {
    const auto* owner = owners_.find(dot);
    if (owner == nullptr) return false;
    const auto entry = owner->value;
    owners_.erase(dot);
    entry->second.erase(dot);
    if (entry->second.size() == 0) entries_.erase(entry);
    return true;
  }

  friend bool operator==(const MapStore& a, const MapStore& b) {
    return same_entries(a.entries_, b.entries_);
  }

 private:
  Entries entries_;
  DotStore<typename Entries::iterator> owners_;  // A delta names what it removes by dot alone.
};

}  // namespace joinery::detail
