#pragma once

// Which member runs a command: the home of its keys, or this one if they have none.

#include "commands/command.hpp"

namespace joinery::commands {

/// Returns whether the command runs here and now. If not, it has set the session's `forward`,
/// `waits_for_tunnel` or `wait`, or has replied.
bool route(const Command& command, const Call& call);

/// For a step of a transaction or a script. Throws `Error` unless it may run here.
void require_local(const Command& command, const Call& call);
/// The same, for a key that the command's words do not name.
void require_local(const Call& call, std::string_view key);

/// For a command that has just blocked.
void note_blocked_keys(const Command& command, const Call& call);
/// Whether that command may still be answered here.
bool may_answer_blocked(Session& session, const keyspace::Routes& routes);

}  // namespace joinery::commands
