#pragma once

#include "keyspace/delta.hpp"

#include <functional>

namespace joinery::keyspace {

/// Redis's classes of keyspace events. Each has a letter in `notify-keyspace-events`.
enum class EventClass : char {
  generic = 'g',
  string = '$',
  list = 'l',
  set = 's',
  hash = 'h',
  zset = 'z',
  stream = 't',
  expired = 'x',
  evicted = 'e',
  miss = 'm',
  added = 'n',
};

struct Event {
  EventClass type;
  std::string_view name;

  friend bool operator==(const Event&, const Event&) = default;
};

inline constexpr Event kDeleted{EventClass::generic, "del"};
inline constexpr Event kExpired{EventClass::expired, "expired"};
inline constexpr Event kEvicted{EventClass::evicted, "evicted"};
inline constexpr Event kDeadlineSet{EventClass::generic, "expire"};
inline constexpr Event kDeadlineCleared{EventClass::generic, "persist"};

/// Tells a listener what happens to keys.
class Events {
 public:
  /// It is called in the middle of a change, and so must not use the keyspace.
  using Listener = std::function<void(Event, Db, std::string_view key)>;

  /// With none, events cost nothing.
  void listen(Listener listener) { listener_ = std::move(listener); }
  [[nodiscard]] bool are_wanted() const { return bool{listener_}; }

  /// Hears of every change to what a key reads as, whatever its cause, and of some that are none.
  /// With no key, any may have changed. It must not use the keyspace either.
  using ChangeListener = std::function<void(std::optional<std::string_view> key)>;

  void listen_to_changes(ChangeListener listener) { change_listener_ = std::move(listener); }
  void tell_change(Db db, std::string_view key) {
    if (db == kSystemDatabase) {
      if (key != kImportsKey) ++system_changes_;
    } else if (change_listener_) {
      change_listener_(key);
    }
  }
  void tell_all_changed() {
    ++system_changes_;
    if (change_listener_) change_listener_(std::nullopt);
  }

  /// Nobody hears of the system database. This rises when it changes, but for imports.
  [[nodiscard]] std::uint64_t system_changes() const { return system_changes_; }

  void tell(Event event, Db db, std::string_view key) const {
    if (listener_ && db != kSystemDatabase) listener_(event, db, key);
  }

 private:
  Listener listener_;
  ChangeListener change_listener_;
  std::uint64_t system_changes_ = 0;
};

}  // namespace joinery::keyspace
