#include "admin/import/follow/writes.hpp"

#include "admin/import/follow/older_forms.hpp"
#include "admin/import/follow/source_slots.hpp"
#include "commands/table.hpp"

namespace joinery::admin {
namespace {

using commands::Command;
using commands::Words;

std::string name_in(Words words) { return commands::upper_case(words[0].substr(0, 64)); }

std::string_view first_key_in(Words words) {
  std::optional<std::string_view> first;
  if (const Command* command = commands::find_command(words);
      command != nullptr && command->takes(words.size())) {
    for_each_key_word(command->keys, words,
                      [&](std::size_t at, unsigned) { first = first.value_or(words[at]); });
  }
  return first.value_or(words.size() > 1 ? words[1] : "");
}

}  // namespace

bool FollowedWrites::apply(Words words) {
  replayer_.position.has_flaws |= reports_.has_flaws();
  if (!is_in_transaction_) replayer_.make_room(words);
  const std::optional<OlderForm> older = older_form_of(words);
  if (!older) return apply_as_it_is(words);
  for (const auto& command : older->commands) apply_as_it_is(command);
  if (older->loses_field_deadlines && job_.has(words[1]))
    reports_.flaw(replayer_.position.db, words[1], "a field was written without its own deadline");
  return true;
}

bool FollowedWrites::apply_as_it_is(Words words) {
  if (last_ == nullptr || words[0] != last_name_ || last_->name.size() != last_name_.size()) {
    last_ = commands::find_command(words);
    last_name_ = words[0];
  }
  if (last_ == nullptr || !last_->takes(words.size())) {
    if (name_in(words) == "REPLCONF") return false;
    if (name_in(words) == "RESTORE-ASKING") throw std::invalid_argument(kSourceSlotsMove);
    if (job_.has(first_key_in(words)))
      report_failure(reports_, replayer_.position.db, words, "Joinery lacks that command");
    return true;
  }
  const Command& command = *last_;
  if (!command.keys.empty()) {
    apply_to_keys(command, words);
  } else if (command.name == "select") {
    replayer_.position.db = std::stoi(std::string(words[1]));
  } else if (command.name == "multi" || command.name == "exec") {
    is_in_transaction_ = command.name == "multi";
  } else if (command.name.starts_with("function|")) {
    apply_to_libraries(command, words);
  } else if (command.has(commands::kWholeDatabase)) {
    apply_to_databases(command, words);
  } else if (command.name != "ping" &&
             (command.name != "publish" || !job_.target_slots || (*job_.target_slots)[0])) {
    replayer_.add(0, words);
  }
  return command.has(commands::kWrites);
}

void FollowedWrites::report_failure(FollowReports& reports, int db, Words words,
                                    const std::string& error) {
  if (name_in(words) != "FUNCTION") {
    reports.flaw(db, first_key_in(words),
                 fmt::format("{} was not applied: {}", name_in(words), error));
  } else if (!error.ends_with("Library not found")) {  // Each primary of a cluster deletes it.
    reports.general_flaw("a library of functions was not copied: " + error);
  }
}

void FollowedWrites::apply_to_keys(const Command& command, Words words) {
  const int db = replayer_.position.db;
  if (job_.takes_every_write() && db < job_.databases()) {
    add(words);
    return;
  }
  if (command.name == "spublish") {
    if (job_.has(words[1])) replayer_.add(0, words);
    return;
  }
  std::vector<std::size_t> written;
  bool are_all_chosen = true;
  for_each_key_word(command.keys, words, [&](std::size_t at, unsigned use) {
    const bool is_chosen = job_.has(words[at]);
    are_all_chosen &= is_chosen;
    if (is_chosen && (use & commands::kRO) == 0) written.push_back(at);
  });
  for (const std::size_t at : written) {
    if (db >= job_.databases()) {
      reports_.flaw(db, words[at], kNoSuchDatabase);
    } else if (are_all_chosen) {
      add(words);
      return;
    } else if (command.name.starts_with("mset")) {
      add(std::array{words[0], words[at], words[at + 1]});
    } else if (command.name == "del" || command.name == "unlink" ||
               (command.name.starts_with("rename") && at == 1)) {
      add(std::array{std::string_view("DEL"), words[at]});
    } else {
      report_failure(reports_, db, std::array{words[0], words[at]},
                     job_.target_slots
                         ? "it also uses a key of another shard, or one that is not chosen"
                         : "it also uses a key that no --match chooses");
    }
  }
}

// Each primary of a cluster sends the same libraries.
void FollowedWrites::apply_to_libraries(const Command& command, Words words) {
  if (!job_.import.patterns.empty()) return;
  if (command.name == "function|load") {
    replayer_.add(0, {"FUNCTION", "LOAD", "REPLACE", words.back()});
  } else if (command.name == "function|restore" && commands::lower_case(words.back()) != "flush") {
    replayer_.add(0, {"FUNCTION", "RESTORE", words[2], "REPLACE"});
  } else {
    replayer_.add(0, words);
  }
}

void FollowedWrites::apply_to_databases(const Command& command, Words words) {
  const int selected = replayer_.position.db;
  if (command.name == "flushdb" && selected >= job_.databases()) return;
  if (!job_.may_erase) {
    throw std::invalid_argument(
        fmt::format("the source has run {}, and the target may have keys that did not come from "
                    "it; to apply that to those too, run this again with --replace",
                    name_in(words)));
  }
  if (job_.takes_every_write() && !job_.source_slots) {
    replayer_.add(std::min(selected, job_.databases() - 1), words);
  } else if (command.name == "swapdb") {
    reports_.general_flaw("SWAPDB was not applied, since only some keys are chosen");
  } else {
    // This takes many transactions, so until it ends there is no whole copy.
    const FollowPosition before =
        std::exchange(replayer_.position, {.offset = 1, .owns_keys = replayer_.position.owns_keys});
    for (int db = 0; db < job_.databases(); ++db) {
      if (command.name == "flushall" || db == selected) TargetKeys(job_, replayer_).erase(db);
    }
    replayer_.position = before;
  }
}

}  // namespace joinery::admin
