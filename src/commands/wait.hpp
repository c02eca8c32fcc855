#pragma once

#include "commands/reply.hpp"
#include "keyspace/cell.hpp"

#include <functional>
#include <optional>
#include <string>

namespace joinery::commands {

/// Names a queue of clients that wait for the same thing.
struct QueueName {
  enum class Cause : std::uint8_t {
    // These end with a release by the host.
    held_key,       ///< The key `name`, in the database `number`.
    paged_key,      ///< The same, and it has to be read from disk.
    held_database,  ///< Any key in the database `number`.
    moving_home,    ///< The prefix `name`, in the database `number`, is changing hands.
    moving_slot,    ///< The hash slot `number` is being copied to another shard.
    paused,         ///< By `CLIENT PAUSE`.
    unprepared,     ///< The command `name` is getting ready, for the database `number`.

    // These end by the progress of replication.
    loading,         ///< This node does not serve its data yet.
    backup,          ///< The backup's next part is not on the disk yet.
    home_order,      ///< That of the client `number` has not been carried out yet.
    few_members,     ///< Ranked by how many other members are wanted.
    few_holders,     ///< Fewer than `number` other members hold a batch. Ranked by that batch.
    unknown_writer,  ///< It is none of those whose names hash to `number`.
    batch_missing,   ///< This node lacks a batch of the writer `name`. Ranked by that batch.
    peer_unheard,    ///< The member `name` has not said what it holds.
    peer_behind,     ///< `name` is a member and a writer, one of whose batches it lacks.
  };

  Cause cause;
  std::uint64_t number = 0;
  std::string name;

  friend auto operator<=>(const QueueName&, const QueueName&) = default;
};

/// What keeps a command waiting. While it stops one client, it must also stop all that have the
/// same queue and no lower a rank, so that only the head of each queue needs to be looked at.
struct Obstacle {
  QueueName queue;
  std::uint64_t rank = 0;

  friend bool operator==(const Obstacle&, const Obstacle&) = default;
};

/// A command that has to wait. Until it has replied, its client's later commands wait too.
struct Wait {
  /// Replies and returns nothing, if it can now or if this is its last chance. It may throw
  /// `Error`.
  using Attempt = std::function<std::optional<Obstacle>(Reply& reply, bool is_last)>;

  Obstacle obstacle;
  keyspace::Milliseconds patience = 0;  ///< 0 is no limit.
  Attempt attempt;                      ///< With none, the command is dispatched again.
};

struct Call;

/// A command that is blocked until one of its keys has something for it.
struct Block {
  /// Those who are blocked on one key for the same `need` form a queue. While its head cannot be
  /// served, nobody behind it can.
  struct Awaited {
    std::string key;
    std::string need;
  };

  std::vector<Awaited> awaited;
  keyspace::Milliseconds patience = 0;  ///< 0 is no limit. Past it the reply is a null array.

  /// Replies and returns true, if the key with this index can serve it now. The call has no words.
  /// It may throw `Error`.
  std::function<bool(Call&, std::size_t index)> serve;

  /// All that the command names, if it must not go on once any has a home elsewhere.
  std::vector<std::string> keys;
};

}  // namespace joinery::commands
