#include "commands/scripts.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

template <bool BySha, bool ReadOnly>
void evaluate(Call& call) {
  require(!BySha || call[1].size() == 40, kNoSuchScript);
  call.host.scripts().run(call, Scripts::Request::of(call, ReadOnly), BySha);
}

void load_script(Call& call) { call.reply.bulk(call.host.scripts().load(call.host, call[2])); }

void have_scripts(Call& call) {
  call.reply.array(call.size() - 2);
  for (const std::string_view sha : call.words.subspan(2))
    call.reply.integer(call.host.scripts().has(sha));
}

void flush_scripts(Call& call) {
  require(call.size() == 2 || (call.size() == 3 && (call.is(2, "sync") || call.is(2, "async"))),
          "ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  call.host.scripts().flush();
  call.reply.ok();
}

void kill_script(Call& call) {
  call.host.scripts().kill();
  call.reply.ok();
}

}  // namespace

Family scripting_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"eval", -3, evaluate<false, false>, kRunsOthers | kEvaluates,
       counted_keys(kRW | kAccess | kUpdate, 2)},
      {"eval_ro", -3, evaluate<false, true>, kReads | kEvaluates, counted_keys(kRO | kAccess, 2)},
      {"evalsha", -3, evaluate<true, false>, kRunsOthers | kEvaluates,
       counted_keys(kRW | kAccess | kUpdate, 2)},
      {"evalsha_ro", -3, evaluate<true, true>, kReads | kEvaluates, counted_keys(kRO | kAccess, 2)},
      {"script", -2, list_subcommands},
      {"script|exists", -3, have_scripts, kNoScript | kAfterLoading},
      {"script|flush", -2, flush_scripts, kNoScript | kAfterLoading},
      {"script|help", 2, list_subcommands},
      {"script|kill", 2, kill_script, kNoScript | kWhileBusy | kAfterLoading},
      {"script|load", 3, load_script, kNoScript | kAfterLoading | kStale},
  });
  return {kCommands, Category::scripting};
}

}  // namespace joinery::commands
