#pragma once

#include "commands/pubsub/topic.hpp"
#include "commands/reply.hpp"
#include "commands/wait.hpp"
#include "keyspace/homes/prefix.hpp"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace joinery::commands {

using keyspace::Milliseconds;

struct Command;
class User;

/// What has been queued since `MULTI`.
struct Transaction {
  struct Step {
    const Command* command;
    std::vector<std::string> words;
  };

  std::vector<Step> steps;
  std::size_t bytes = 0;
  unsigned traits = 0;  ///< Of all the steps.
  bool needs_preparing = false;
  bool is_spoiled = false;
};

/// A key as it was when `WATCH` named it.
struct Watch {
  std::shared_ptr<const std::uint64_t> changes;
  std::uint64_t changes_then = 0;
  bool existed = false;
};

/// The home of keys that `WATCH` has named.
struct WatchedHome {
  keyspace::Prefix prefix;
  Stamp term;
  std::string member;      ///< Which keeps the watches, if it is not this one.
  bool is_broken = false;  ///< It no longer does.
};

/// A command that is to run at another member, instead of here.
struct Forward {
  std::string member;
  bool unwatches_first = false;
  std::optional<Transaction> transaction;  ///< Of an `EXEC`.
  /// Only the flush of this prefix goes there, and the command is then dispatched again.
  std::optional<keyspace::Prefix> flushed;
};

/// What homes add to a session.
struct Routing {
  bool reads_local_copies = false;
  std::optional<WatchedHome> watched;

  /// The homes, all served here, whose keys the command that is running has used.
  std::vector<keyspace::Prefix> used;

  std::optional<Forward> forward;  ///< Dispatch sets it, and gives no reply.
  std::string tunnel;              ///< The member that owes replies to such commands, if any does.
  bool waits_for_tunnel = false;   ///< The next command is dispatched again once it owes none.
  std::string last_write_at;       ///< Unless that was here.

  // Of a flush that is going from home to home.
  std::set<keyspace::Prefix> flushed;
  std::string flush_error;
};

/// The options of `CLIENT TRACKING`.
struct TrackingMode {
  std::uint64_t redirect = 0;
  std::set<std::string> prefixes;  ///< Some, if only the empty one, for `BCAST`.
  bool is_opt_in = false;
  bool is_opt_out = false;
  bool hears_own_writes = true;
  bool is_exception = false;  ///< `CLIENT CACHING` has made the next command one.
  bool is_redirect_broken = false;
};

/// As `CLIENT REPLY` sets it.
enum class Replies : std::uint8_t { on, off, skip_next };

/// Where a subscriber's messages go.
class Mailbox {
 public:
  virtual ~Mailbox() = default;

  /// Takes a whole message, in the session's protocol.
  virtual void deliver(std::string_view message) = 0;
};

/// What the server remembers of one client from command to command.
struct Session {
  std::uint64_t id = 0;
  std::string address;
  std::string local_address;
  std::string name;
  std::string library;
  std::string library_version;
  Milliseconds began = 0;
  Milliseconds last_active = 0;
  const Command* last_command = nullptr;

  Protocol protocol = Protocol::resp2;
  keyspace::Db db = 0;
  std::shared_ptr<const User> user;
  bool is_authenticated = false;
  bool is_guest = false;     ///< It is another member's client, and its user is that member's.
  bool counts_use = true;    ///< Its reads keep keys from being evicted.
  bool is_evictable = true;  ///< May be closed to make room for other clients' buffers.
  bool is_ending = false;    ///< The connection closes once the replies so far have left.

  std::uint64_t last_batch = 0;  ///< The number of the one that has its last write.
  std::optional<Wait> wait;      ///< Until this has replied, nothing more is run.
  std::optional<Block> block;    ///< The same.

  Mailbox* mailbox = nullptr;
  Subscriptions subscriptions;
  std::unique_ptr<TrackingMode> tracking;
  Replies replies = Replies::on;
  bool is_monitor = false;

  std::optional<Transaction> transaction;
  std::map<std::pair<keyspace::Db, std::string>, Watch> watches;
  std::size_t watch_bytes = 0;  ///< About what they take, unless there are none.

  Routing routing;
  Session* caller = nullptr;  ///< If this is a script's, that of the client that runs it.

  void unwatch() {
    watches.clear();
    routing.watched.reset();
  }

  /// Drops the queued commands, if there are any, and the watches.
  void discard_transaction() {
    transaction.reset();
    unwatch();
  }

  /// This one; or for a script's session, that of the client that runs the script.
  Session& client() { return caller == nullptr ? *this : *caller; }
};

}  // namespace joinery::commands
