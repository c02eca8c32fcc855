#include "commands/imports.hpp"

#include "commands/admission.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

// After this long with no word from any import, their positions go, and expiries are written again.
constexpr Milliseconds kImportPatience = 3'600'000;
constexpr std::size_t kMaxImportWord = 1024;

Key imports_key(const Call& call) {
  return call.keyspace.key(keyspace::kSystemDatabase, keyspace::kImportsKey);
}

std::string position_of(const Call& call, std::string_view source) {
  const Key imports = imports_key(call);
  const std::optional<Element> found = imports.elements(Kind::hash).find(source);
  return std::string(found ? found->text().view() : "");
}

void advance_import(Call& call) {
  require(!call.may_wait, "ERR CRDT.IMPORT ADVANCE must be the first command of a transaction");
  Key imports = imports_key(call);
  imports.put({Kind::hash, call[2]}, call[4]);
  if (call.keyspace.clock_mode() == keyspace::ClockMode::hybrid)
    imports.set_deadline(call.keyspace.now() + kImportPatience);
  call.keyspace.set_replaying(true);
  call.reply.ok();
}

// Lists the expired keys that are still kept. `SCAN` does not show them, but a replayed write would
// see them.
void list_expired(Call& call) {
  const keyspace::Db db = call.session.db;
  std::vector<std::string> names;
  call.keyspace.size(db);  // Every key that is due lapses.
  if (call.keyspace.statistics().lapsed > 0)
    names = call.keyspace.keys_with_content(db, [](auto...) { return true; });
  std::erase_if(names,
                [&](const std::string& name) { return call.keyspace.key(db, name).exists(); });
  call.reply.list(names);
}

}  // namespace

void require_import_position(const Call& call, const Transaction& transaction) {
  const Transaction::Step& first = transaction.steps.front();
  require(first.command->has(kReplays),
          "EXECABORT CRDT.IMPORT ADVANCE must be the first command of a transaction");
  const std::vector<std::string_view> words(first.words.begin(), first.words.end());
  admit_queued(*first.command,
               {call.keyspace, call.host, call.session, call.reply, words, /*may_wait=*/false});
  require(first.words[2].size() <= kMaxImportWord && first.words[4].size() <= kMaxImportWord,
          "EXECABORT an import's source and position can each have at most 1024 bytes");
  call.require_level_two();
  require(position_of(call, first.words[2]) == first.words[3],
          "TRYAGAIN the import is not at that position");
}

void forget_imports(const Call& call) {
  if (Key imports = imports_key(call); !call.keyspace.is_replaying() && imports.exists())
    imports.erase();
}

Family import_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"crdt.import", -2, list_subcommands},
      {"crdt.import|advance", 5, advance_import, kWrites | kReplays | kDangerous | kNoScript},
      {"crdt.import|expired",
       2,
       list_expired,
       kReads | kWholeDatabase | kDangerous,
       {},
       prepare_count},
      {"crdt.import|help", 2, list_subcommands},
      {"crdt.import|position", 3, [](Call& call) { call.reply.bulk(position_of(call, call[2])); },
       kReads | kDangerous},
  });
  return {kCommands, Category::keyspace};
}

}  // namespace joinery::commands
