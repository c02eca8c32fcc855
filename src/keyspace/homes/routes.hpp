#pragma once

#include "keyspace/homes/prefix.hpp"

namespace joinery::keyspace {

/// Where the commands on a prefix's keys run, at this moment.
struct Route {
  enum class To : std::uint8_t {
    anywhere,   ///< The keys have no home.
    here,       ///< This node is their home, and serves them.
    elsewhere,  ///< Their home is another member, which can be reached.
    later,      ///< They are changing hands, and a command should wait.
    nowhere,
  };

  To to = To::anywhere;
  Stamp term;
  std::string home;       ///< A member's name.
  std::string problem;    ///< Why they cannot run.
  bool has_home = false;  ///< Otherwise `home` is about to be one, or has been.
  bool is_whole = true;   ///< This node has a copy of all the keys.

  [[nodiscard]] bool is_local() const { return to <= To::here; }

  friend bool operator==(const Route&, const Route&) = default;
};

/// A node writes only the keys whose route is local. That goes for expiry and eviction too.
class Routes {
 public:
  using Entry = PrefixMap<Route>::value_type;

  Routes() = default;
  explicit Routes(PrefixMap<Route> all) : all_(std::move(all)) {}

  [[nodiscard]] bool empty() const { return all_.empty(); }
  [[nodiscard]] const PrefixMap<Route>& all() const { return all_; }

  /// Null for a key that has no home.
  [[nodiscard]] const Entry* of(Db db, std::string_view key) const {
    const Entry* entry = all_.empty() ? nullptr : find_longest(all_, db, key);
    return entry != nullptr && entry->second.to != Route::To::anywhere ? entry : nullptr;
  }

  [[nodiscard]] bool is_local(Db db, std::string_view key) const {
    const Entry* entry = of(db, key);
    return entry == nullptr || entry->second.is_local();
  }

  /// Of every key that the database could have.
  [[nodiscard]] bool is_local(Db db) const {
    return std::ranges::all_of(
        all_, [&](const Entry& entry) { return entry.first.db != db || entry.second.is_local(); });
  }

  /// Whether this node writes the key's expiry, if it does or does not do so for keys with no home.
  [[nodiscard]] bool expires(Db db, std::string_view key, bool takes_homeless) const {
    const Entry* entry = of(db, key);
    return entry == nullptr ? takes_homeless : entry->second.is_local();
  }

  [[nodiscard]] bool is_home_to_any() const {
    return std::ranges::any_of(
        all_, [](const Entry& entry) { return entry.second.to == Route::To::here; });
  }

  friend bool operator==(const Routes&, const Routes&) = default;

 private:
  PrefixMap<Route> all_;
};

/// Which expiries a node writes: those of deadlines before a time, for the keys that it is the home
/// of, and perhaps for those with no home.
struct ExpiryDuty {
  Milliseconds horizon = 0;
  bool takes_homeless = true;
};

}  // namespace joinery::keyspace
