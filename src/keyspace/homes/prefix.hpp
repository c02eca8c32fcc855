#pragma once

#include "keyspace/delta.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace joinery::keyspace {

/// The keys of one database that begin with some text.
struct Prefix {
  Db db = 0;
  std::string text;

  [[nodiscard]] bool covers(Db its_db, std::string_view key) const {
    return db == its_db && key.starts_with(text);
  }
  [[nodiscard]] bool covers(const Prefix& other) const { return covers(other.db, other.text); }
  [[nodiscard]] bool overlaps(const Prefix& other) const {
    return covers(other) || other.covers(*this);
  }

  friend auto operator<=>(const Prefix&, const Prefix&) = default;
};

/// Picks out some keys.
using KeyTest = std::function<bool(Db, std::string_view key)>;

/// Lets a key be looked up among prefixes without being copied.
struct PrefixOrder {
  using is_transparent = void;  // NOLINT(*-identifier-naming)
  using View = std::pair<Db, std::string_view>;

  static View view(const Prefix& prefix) { return {prefix.db, prefix.text}; }
  static View view(View key) { return key; }
  bool operator()(const auto& a, const auto& b) const { return view(a) < view(b); }
};

template <class T>
using PrefixMap = std::map<Prefix, T, PrefixOrder>;

/// The entry with the longest prefix that covers the key. Null if there is none.
template <class T>
const std::pair<const Prefix, T>* find_longest(const PrefixMap<T>& map, Db db,
                                               std::string_view key) {
  for (auto after = map.upper_bound(PrefixOrder::View(db, key)); after != map.begin();
       after = map.upper_bound(PrefixOrder::View(db, key))) {
    const auto& entry = *std::prev(after);
    if (entry.first.db != db) break;
    const auto [in_key, in_prefix] = std::ranges::mismatch(key, entry.first.text);
    if (in_prefix == entry.first.text.end()) return &entry;
    key = {key.begin(), in_key};
  }
  return nullptr;
}

}  // namespace joinery::keyspace
