#pragma once

#include "commands/command.hpp"

namespace joinery::commands {

/// Runs, queues or refuses what a client sent, with one reply. Returns the command if it ran.
/// One whose keys are held gets no reply: it sets the session's `wait`, to be dispatched again.
/// Nor does one for another member: see `Routing`.
const Command* dispatch(Call& call);

/// Runs or refuses a step of a transaction, with one reply.
void run_queued(const Command& command, Call& call);

/// Runs a step of a transaction or script, which has been admitted. Its `Error` becomes its reply.
void run_step(const Command& command, Call& call);

}  // namespace joinery::commands
