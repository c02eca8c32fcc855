#pragma once

#include "commands/facts.hpp"
#include "commands/wait.hpp"
#include "keyspace/homes/prefix.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace joinery::commands {

/// What commands need of replication. A name that is not a member's throws `Error`.
class Cluster {
 public:
  /// Gives nothing if it holds.
  using Condition = std::function<std::optional<Obstacle>()>;

  virtual ~Cluster() = default;

  virtual std::vector<Facts> peers() = 0;

  /// With no name, all peers.
  virtual void pause(const std::optional<std::string>& peer, bool is_paused) = 0;

  /// The condition holds once the peer has applied all that this node holds now.
  virtual Condition push(const std::string& peer, keyspace::Milliseconds patience) = 0;

  /// Stands for all that this node holds now.
  virtual std::string token() = 0;

  /// The condition holds once this node has applied what the token stands for.
  virtual Condition arrival_of(std::string_view token) = 0;

  /// The condition holds once every member has all that any is now known to hold.
  virtual Condition convergence() = 0;

  /// How many other members hold this batch of this node's durably.
  virtual std::size_t holders_of(std::uint64_t batch) = 0;

  /// The condition holds once that many do.
  virtual Condition replication_of(std::uint64_t batch, std::size_t holders) = 0;

  /// Returns the number by which to ask for its parts.
  virtual std::uint64_t begin_backup() = 0;

  /// Nothing while it waits for the disk, and an empty part after the last.
  virtual std::optional<std::string> backup_part(std::uint64_t number) = 0;

  virtual void add(const std::string& name, const std::string& address) = 0;
  virtual void retire(const std::string& name) = 0;

  virtual std::vector<Facts> homes() = 0;

  struct HomeChange {
    keyspace::Prefix prefix;
    std::string home;  ///< Empty to end it.
    std::string standby;
    bool is_forced = false;
  };

  /// Checks it, and returns the member that has to make it, or nothing if that is this one.
  virtual std::optional<std::string> maker_of(const HomeChange& change) = 0;

  /// The result says whether it has been made, and throws `Error` if it has failed.
  virtual std::function<bool()> make(const HomeChange& change) = 0;

  /// Raises the cluster to the top level. Throws `Error`, with the members that cannot follow.
  virtual void upgrade() = 0;

  /// Raises a node that has no peers. Otherwise it throws `Error` below the top level.
  virtual void require_top_level() = 0;
};

}  // namespace joinery::commands
