#pragma once

#include "commands/command.hpp"

#include <absl/container/btree_set.h>

#include <map>
#include <set>

namespace joinery::commands {

/// Tells clients that cache when a key changes, whether by a write here or a peer's, by expiry or
/// by eviction. As in Redis, a key is known by its name alone, whatever its database.
class Tracking {
 public:
  Tracking(Host& host, keyspace::Events& events) : host_(host), events_(events) {}

  /// Past this many keys, some are invalidated and forgotten. 0 is no limit.
  void set_limit(std::size_t keys) { limit_ = keys; }

  /// For a session that tracks already, it adds to the prefixes. One must `stop` before it goes.
  void start(Session& session, TrackingMode mode);
  void stop(Session& session);

  /// Whether what the session reads now is to be remembered.
  static bool remembers(const Session& session);
  void remember(const Session& session, std::string_view key);

  /// Tells that session at once.
  void invalidate(const Session& session, std::string_view key) {
    send(session.id, std::vector{key});
  }
  void invalidate_all();

  /// Sends what has gathered for the sessions that hear of whole prefixes. Call it in each turn.
  void broadcast();

  /// The session whose command is running, if it does not want to hear of its own writes.
  std::uint64_t deaf_writer = 0;

  [[nodiscard]] std::size_t clients() const { return sessions_.size(); }
  [[nodiscard]] std::size_t keys() const { return readers_.size(); }
  [[nodiscard]] std::size_t prefixes() const { return prefixes_.size(); }

 private:
  using Keys = std::optional<std::vector<std::string_view>>;  // Nothing stands for all.

  void note_change(std::string_view key);
  void tell_readers(std::string_view key, std::uint64_t except);
  void send(std::uint64_t client, const Keys& keys);

  Host& host_;
  keyspace::Events& events_;
  std::size_t limit_ = 0;
  std::map<std::uint64_t, Session*> sessions_;
  std::map<std::string, absl::btree_set<std::uint64_t>, std::less<>> readers_;
  std::string last_dropped_;  // Keys make room in turn.
  std::map<std::string, std::set<std::uint64_t>, std::less<>> prefixes_;
  std::map<std::size_t, std::size_t> prefix_lengths_;  // How many prefixes have each.
  std::map<std::uint64_t, std::set<std::string, std::less<>>> gathered_;
};

}  // namespace joinery::commands
