#pragma once

#include "commands/acl/user.hpp"

#include <deque>
#include <map>
#include <memory>

namespace joinery::commands {

/// What `ACL LOG` shows: the latest denials, with those that are alike counted as one.
class DenialLog {
 public:
  struct Entry {
    std::string_view reason;
    std::string_view context;
    std::string object;
    std::string user;
    std::string client;
    Milliseconds at = 0;
    std::uint64_t count = 1;
  };

  void add(Entry entry, Denial::Reason reason);
  void clear() { entries_.clear(); }
  void set_limit(std::size_t limit) { limit_ = limit; }

  /// The latest first.
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }

  /// Since the start, by `Denial::Reason`.
  std::array<std::uint64_t, 4> totals{};

 private:
  std::deque<Entry> entries_;
  std::size_t limit_ = 128;
};

/// This member's users. A change to one reaches the sessions that it has, since they share it.
class Users {
 public:
  using ByName = std::map<std::string, std::shared_ptr<User>, std::less<>>;

  /// There is only `default`, who may do anything, with no password.
  Users();

  [[nodiscard]] const ByName& all() const { return all_; }
  [[nodiscard]] std::shared_ptr<const User> find(std::string_view name) const;
  [[nodiscard]] std::shared_ptr<const User> default_user() const { return find("default"); }

  /// Whether a new connection need not log in.
  [[nodiscard]] bool is_open() const;

  /// Adds the user if it is new. Throws `BadRule`, and changes nothing.
  void change(std::string_view name, Words rules);
  bool remove(std::string_view name);

  /// The one password of `default`, or with an empty one, none.
  void set_default_password(std::string_view password);

  /// Takes the users from the text of an ACL file, and returns whether it has `default`, who
  /// otherwise stays. Throws `BadRule`, which names the line, and changes nothing.
  bool load(std::string_view text);

  /// A line of an ACL file for each.
  [[nodiscard]] std::vector<std::string> lines() const;

  DenialLog denials;

 private:
  ByName all_;
};

/// Closes the connections of users who are gone, and those that hear a channel which their user no
/// longer may. `caller` is left open until its reply has gone.
void end_revoked_sessions(Host& host, Session* caller = nullptr);

}  // namespace joinery::commands
