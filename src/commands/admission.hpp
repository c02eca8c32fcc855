#pragma once

// The one place that decides whether a command may run: for a client, in a transaction, in a
// script, and for another member's client.

#include "commands/acl/selector.hpp"

namespace joinery::commands {

/// What a running script may do.
struct ScriptRights {
  bool may_write = true;
  bool may_pass_max_memory = false;
  bool may_call = true;  ///< Not while a library is loaded, which every member does for itself.
};

// Each throws the `Error` with which the command is refused.

/// For one that a client has sent, whether it is to run or to be queued.
void admit(const Command& command, const Call& call);

/// For a queued one, when `EXEC` comes to it. Its user's rules may have changed since.
void admit_queued(const Command& command, const Call& call);

void admit_in_script(const Command& command, const Call& call, ScriptRights rights);

/// For an option that makes the running command read keys which its words do not name.
void admit_reading_any_key(const Call& call, std::string_view option);

/// Makes it the session's user.
void log_in(const Call& call, std::string_view user, std::string_view password);

/// The key, channel or command that was denied.
std::string_view object_of(const Denial& denial, const Command& command, Words words);

}  // namespace joinery::commands
