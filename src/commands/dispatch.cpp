#include "commands/dispatch.hpp"

#include "commands/admission.hpp"
#include "commands/held_keys.hpp"
#include "commands/monitoring/command_log.hpp"
#include "commands/monitoring/monitors.hpp"
#include "commands/named_keys.hpp"
#include "commands/routing.hpp"
#include "commands/slot_routing.hpp"
#include "commands/table.hpp"
#include "commands/tracking.hpp"

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxWritten = std::size_t{1} << 30U;

void enqueue(const Command& command, const Call& call, Transaction& transaction) {
  for (const std::string_view word : call.words)
    transaction.bytes += sizeof(std::string) + word.size();
  require(transaction.bytes <= call.host.max_request(),
          "ERR the transaction is larger than --max-request");
  transaction.traits |= command.traits;
  transaction.needs_preparing |= command.is_prepared != nullptr;
  transaction.steps.push_back({&command, {call.words.begin(), call.words.end()}});
  call.reply.status("QUEUED");
}

// Clients mostly repeat themselves, which saves looking the name up.
const Command& command_of(const Call& call) {
  const Command* last = call.session.last_command;
  const bool is_repeat = last != nullptr && !last->keys.empty() && call.is(0, last->name);
  return is_repeat && last->takes(call.size()) ? *last : command_for(call.words);
}

// Returns whether the command has to wait.
bool hold_back(const Command& command, const Call& call) {
  if (command.is_prepared == nullptr && !command.has(kRunsQueue) && !call.host.has_held_keys() &&
      !call.keyspace.pager().is_in_use())
    return false;
  std::optional<Obstacle> obstacle = find_obstacle(command, call);
  if (obstacle) call.session.wait = Wait{std::move(*obstacle)};
  return obstacle.has_value();
}

// A refusal spoils a transaction, and the refusal of its `EXEC` ends it.
void refuse(const Call& call, const Error& error) {
  Session& session = call.session;
  session.routing.flushed.clear();
  session.routing.flush_error.clear();
  if (session.transaction) session.transaction->is_spoiled = true;
  if (!call.is(0, "exec")) {
    call.reply.error(error.what());
    return;
  }
  session.discard_transaction();
  std::string_view cause = error.what();
  if (cause.starts_with("ERR ")) cause.remove_prefix(4);
  call.reply.error("EXECABORT Transaction discarded because of: " + std::string(cause));
}

// Returns whether the command has to wait.
bool wait_out_pause(const Command& command, const Call& call) {
  unsigned traits = command.traits;
  if (command.has(kRunsQueue))
    traits = call.session.transaction ? call.session.transaction->traits : 0;
  const bool has_effect = (may_write(traits) || (traits & kHasEffect) != 0) && !command.has(kAdmin);
  if (command.has(kWhileBusy) || (call.host.paused() == Pause::writes && !has_effect)) return false;
  call.session.wait = Wait{{{QueueName::Cause::paused}}};
  return true;
}

void track_reads(const Command& command, const Call& call, const Session& client) {
  if (!command.is_read_only() || command.has(kEvaluates) || !Tracking::remembers(client)) return;
  for_each_named_key(command, call.words, call.session.db, [&](keyspace::Db, std::string_view key) {
    call.host.tracking().remember(client, key);
  });
}

void run(const Command& command, Call& call, bool is_routed = true) {
  const std::size_t mark = call.reply.mark();
  const Monitors& monitors = call.host.monitors();
  if (!monitors.empty() && !command.has(kRunsQueue)) monitors.show(command, call);
  call.traits = command.traits;
  try {
    if (!is_routed && !call.keyspace.routes().empty()) require_local(command, call);
    if (call.is_in_script && call.host.shards() != nullptr) require_own_slots(command, call);
    if (command.has(kLevelTwo)) call.require_level_two();
    command.run(call);
  } catch (const Error& error) {
    call.reply.drop_since(mark);
    call.reply.error(error.what());
  }
  if (call.reply.since(mark).starts_with('-'))
    call.host.command_log().count_error(&command, call.reply.since(mark), /*has_run=*/true);
  if (command.has(kRunsQueue) && !monitors.empty()) monitors.show(command, call);
  const Session& client = call.session.client();
  if (client.tracking) track_reads(command, call, client);
}

void run_while_tracking(const Command& command, Call& call) {
  Session& session = call.session;
  std::uint64_t& deaf_writer = call.host.tracking().deaf_writer;
  const std::uint64_t outer =
      std::exchange(deaf_writer, session.tracking->hears_own_writes ? 0 : session.id);
  run(command, call);
  deaf_writer = outer;
  if (session.tracking && !session.transaction && !command.name.starts_with("client|"))
    session.tracking->is_exception = false;
}

}  // namespace

const Command* dispatch(Call& call) {
  Session& session = call.session;
  session.routing.used.clear();
  const std::size_t mark = call.reply.mark();
  const Command* command = nullptr;
  try {
    session.last_command = command = &command_of(call);
    admit(*command, call);
    if (call.host.shards() != nullptr && !route_by_slot(*command, call)) return nullptr;
    if (session.transaction && (command->traits & kNeverQueued) == 0) {
      enqueue(*command, call, *session.transaction);
      return nullptr;
    }
    if (call.host.paused() != Pause::none && wait_out_pause(*command, call)) return nullptr;
    const bool may_be_routed = !call.keyspace.routes().empty() || !session.routing.tunnel.empty();
    if ((!may_be_routed || route(*command, call)) && !hold_back(*command, call)) {
      session.tracking ? run_while_tracking(*command, call) : run(*command, call);
      if (session.block) note_blocked_keys(*command, call);
      return command;
    }
  } catch (const Error& error) {
    refuse(call, error);
    command = find_command(call.words);
  }
  if (call.reply.since(mark).starts_with('-'))
    call.host.command_log().count_error(command, call.reply.since(mark), /*has_run=*/false);
  return nullptr;
}

void run_queued(const Command& command, Call& call) try {
  admit_queued(command, call);
  run_step(command, call);
} catch (const Error& error) {
  call.reply.error(error.what());
}

void run_step(const Command& command, Call& call) {
  if (command.has(kWrites) && call.keyspace.batch().size() > kMaxWritten) {
    call.reply.error("ERR the transaction has already written 1 GiB");
  } else {
    const auto began = std::chrono::steady_clock::now();
    run(command, call, /*is_routed=*/false);
    call.host.command_log().count(command, std::chrono::steady_clock::now() - began);
  }
}

}  // namespace joinery::commands
