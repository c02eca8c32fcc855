#include "commands/named_keys.hpp"

#include "commands/numbers.hpp"

namespace joinery::commands {
namespace {

using keyspace::Db;

// A command that names no database in range fails before it touches any.
Db database_or(Db otherwise, std::string_view word) {
  const std::int64_t number = to_integer(word).value_or(-1);
  return number >= 0 && number < keyspace::kClientDatabases ? static_cast<Db>(number) : otherwise;
}

}  // namespace

void for_each_named_key(const Command& command, Words words, Db db,
                        absl::FunctionRef<void(Db, std::string_view)> visit) {
  const Keys& keys = command.keys;
  const std::size_t db_at = keys.find_target_db == nullptr ? 0 : keys.find_target_db(words);
  const bool has_one = keys.specs[1].first == 0;  // Then it is both the source and the target.
  for_each_key_word(keys, words, [&](std::size_t at, unsigned use) {
    if (use == kNotKey) return;
    const bool is_target = db_at != 0 && (has_one || std::cmp_equal(at, keys.specs[1].first));
    if (is_target) visit(database_or(db, words[db_at]), words[at]);
    if (!is_target || has_one) visit(db, words[at]);
  });
}

void for_each_step(const Transaction& transaction, Db db,
                   absl::FunctionRef<void(const Command&, Words, Db)> visit) {
  std::vector<std::string_view> words;
  for (const Transaction::Step& step : transaction.steps) {
    words.assign(step.words.begin(), step.words.end());
    if (step.command->name == "select") db = database_or(db, words[1]);
    visit(*step.command, words, db);
  }
}

}  // namespace joinery::commands
