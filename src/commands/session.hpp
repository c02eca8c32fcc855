#pragma once

#include "commands/pubsub/topic.hpp"
#include "commands/reply.hpp"
#include "commands/wait.hpp"
#include "keyspace/delta.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace joinery::commands {

using keyspace::Milliseconds;

struct Command;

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
  bool is_authenticated = false;
  bool counts_use = true;    ///< Its reads keep keys from being evicted.
  bool is_evictable = true;  ///< May be closed to make room for other clients' buffers.
  bool is_ending = false;    ///< The connection closes once the replies so far have left.

  std::uint64_t last_batch = 0;  ///< The number of the one that has its last write.
  std::optional<Wait> wait;      ///< Until this has replied, nothing more is run.
  std::optional<Block> block;    ///< The same.

  Mailbox* mailbox = nullptr;
  Subscriptions subscriptions;

  std::optional<Transaction> transaction;
  std::map<std::pair<keyspace::Db, std::string>, Watch> watches;
  std::size_t watch_bytes = 0;  ///< About what they take, unless there are none.
};

}  // namespace joinery::commands
