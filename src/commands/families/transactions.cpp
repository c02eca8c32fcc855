#include "commands/dispatch.hpp"
#include "commands/imports.hpp"
#include "commands/scripts.hpp"
#include "commands/table.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxWatches = 1'000'000;

void begin_transaction(Call& call) {
  require(!call.session.transaction, "ERR MULTI calls can not be nested");
  call.session.transaction.emplace();
  call.reply.ok();
}

void unwatch(Call& call) {
  call.session.unwatch();
  call.reply.ok();
}

void discard(Call& call) {
  require(call.session.transaction.has_value(), "ERR DISCARD without MULTI");
  call.session.discard_transaction();
  call.reply.ok();
}

void watch(Call& call) {
  Session& session = call.session;
  require(!session.transaction, "ERR WATCH inside MULTI is not allowed");
  require(session.watches.size() + call.size() - 1 <= kMaxWatches,
          "ERR a client can watch at most 1000000 keys");
  for (std::size_t at = 1; at < call.size(); ++at) {
    const auto changes = call.keyspace.watches().changes_to(session.db, call[at]);
    if (session.watches.empty()) session.watch_bytes = 0;
    const auto [watch, is_new] = session.watches.try_emplace(
        {session.db, std::string(call[at])}, changes, *changes, call.key(at).exists());
    if (is_new)
      session.watch_bytes += 2 * (sizeof(*watch) + call[at].size());  // Here and in the keyspace.
  }
  call.reply.ok();
}

// Ends the watches, and says whether any key has changed or expired.
bool take_watches(const Call& call) {
  call.session.routing.watched.reset();
  return std::ranges::any_of(std::exchange(call.session.watches, {}), [&](const auto& entry) {
    const auto& [key, then] = entry;
    return *then.changes != then.changes_then ||
           call.keyspace.key(key.first, key.second).exists() != then.existed;
  });
}

void execute(Call& call) {
  const std::optional<Transaction> transaction = std::exchange(call.session.transaction, {});
  if (!transaction) throw Error("ERR EXEC without MULTI");
  const bool has_changed = take_watches(call);
  require(!transaction->is_spoiled, "EXECABORT Transaction discarded because of previous errors.");
  if (has_changed) {
    call.reply.null_array();
    return;
  }

  if ((transaction->traits & kReplays) != 0) require_import_position(call, *transaction);
  const absl::Cleanup end_replay = [&] { call.keyspace.set_replaying(false); };
  call.reply.array(transaction->steps.size());
  std::vector<std::string_view> words;
  call.host.scripts().run_together([&] {
    for (const Transaction::Step& step : transaction->steps) {
      words.assign(step.words.begin(), step.words.end());
      Call inner{call.keyspace, call.host, call.session, call.reply, words, /*may_wait=*/false};
      run_queued(*step.command, inner);
    }
  });
}

}  // namespace

Family transaction_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"discard", 1, discard, kNeverQueued | kFast},
      {"exec", 1, execute, kNeverQueued | kRunsQueue},
      {"multi", 1, begin_transaction, kNeverQueued | kFast},
      {"unwatch", 1, unwatch, kNoScript | kWhileBusy | kFast},
      {"watch", -2, watch, kNeverQueued | kFast, all_keys(kRO)},
  });
  return {kCommands, Category::transaction};
}

}  // namespace joinery::commands
