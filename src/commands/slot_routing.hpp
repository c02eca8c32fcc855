#pragma once

// Whether a command's keys are this shard's. All but the last two are for a member of a shard
// alone.

#include "commands/command.hpp"
#include "commands/shards.hpp"

namespace joinery::commands {

/// A command on a slot that is moving waits this long at most, from the change of the map.
inline constexpr Milliseconds kSlotPatience = 2000;

/// Returns whether the command is to run, or be queued, here and now. If not, it has replied or
/// waits. Throws `Error`.
bool route_by_slot(const Command& command, const Call& call);

/// For a script's command, whose keys may be other than the script's. Throws `Error`.
void require_own_slots(const Command& command, const Call& call);

/// For a client that is blocked: whether it may be served now. Throws the `Error` that ends its
/// command, if its keys have gone.
bool may_serve_blocked(Host& host, Session& session);

/// After a change of the map: ends subscriptions to the shard channels that have gone.
void end_moved_subscriptions(Host& host);

/// The member of a shard that this client should use.
struct Destination {
  std::string member;
  std::string host;
  std::uint16_t port = 0;

  static Destination at(std::string member, const std::string& address);
  static Destination of(Shards& shards, const Session& session, const std::string& shard);
};

/// For a client that has asked for the map.
void note_client_host(const Call& call);

/// Throws `Error` without `--shard`.
Shards& shards_of(const Call& call);

/// Throws Redis's error for a command that sharding has no place for.
void require_unsharded(const Call& call, std::string_view what);

}  // namespace joinery::commands
