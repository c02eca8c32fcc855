// COMMAND, which describes the table.

#include "commands/glob.hpp"
#include "commands/key_words.hpp"
#include "commands/table.hpp"

namespace joinery::commands {
namespace {

// The subcommands of the command with this name, or with none, the commands.
std::vector<const Command*> under(std::string_view parent) {
  std::vector<const Command*> found;
  for (const Command* command : all_commands()) {
    const std::size_t bar = command->name.find('|');
    if (command->name.substr(0, bar == std::string_view::npos ? 0 : bar) == parent) {
      found.push_back(command);
    }
  }
  return found;
}

void reply_flags(Reply& reply, const Command& command) {
  std::vector<std::string_view> flags;
  if (command.has(kWrites)) flags.emplace_back("write");
  if (command.has(kReads) && !command.has(kRunsOthers)) flags.emplace_back("readonly");
  if (command.has(kGrows)) flags.emplace_back("denyoom");
  if ((command.traits & kNeverInScripts) != 0) flags.emplace_back("noscript");
  if (command.has(kBeforeAuth)) flags.emplace_back("no_auth");
  if (command.has(kNoTransaction)) flags.emplace_back("no_multi");
  if (command.keys.count_at != 0) flags.emplace_back("movablekeys");
  reply.set(flags.size());
  for (const std::string_view flag : flags) reply.status(flag);
}

void describe(Reply& reply, const Command& command) {
  reply.array(10);
  reply.bulk(command.name);
  reply.integer(command.arity);
  reply_flags(reply, command);
  for (const int word : {command.keys.first, command.keys.last, command.keys.step})
    reply.integer(word);
  for (int list = 0; list < 3; ++list) reply.set(0);  // ACL categories, tips and key specs.
  const std::vector<const Command*> subcommands = under(command.name);
  reply.array(subcommands.size());
  for (const Command* subcommand : subcommands) describe(reply, *subcommand);
}

void describe_commands(Call& call) {
  std::vector<const Command*> commands;
  for (std::size_t at = 2; at < call.size(); ++at) commands.push_back(command_named(call[at]));
  if (commands.empty()) commands = under("");
  call.reply.array(commands.size());
  for (const Command* command : commands) {
    command == nullptr ? call.reply.null() : describe(call.reply, *command);
  }
}

void list_commands(Call& call) {
  const bool is_filtered = call.size() == 5 && call.is(2, "filterby") && call.is(3, "pattern");
  require(call.size() == 2 || is_filtered, kSyntaxError);
  const std::string pattern = is_filtered ? lower_case(call[4]) : "*";
  std::vector<std::string_view> names;
  for (const Command* command : all_commands()) {
    if (matches(pattern, command->name)) names.push_back(command->name);
  }
  call.reply.list(names);
}

void list_keys_of(Call& call) {
  const Words words = call.words.subspan(2);
  const Command* command = command_named(words[0]);
  if (command == nullptr) throw Error("ERR Invalid command specified");
  require(command->keys.first != 0 || command->keys.count_at != 0,
          "ERR The command has no key arguments");
  require(command->takes(words.size()), "ERR Invalid number of arguments specified for command");

  std::vector<std::string_view> keys;
  require(for_each_key_word(*command, words, [&](std::size_t at) { keys.push_back(words[at]); }),
          "ERR Invalid arguments specified for command");
  call.reply.list(keys);
}

}  // namespace

Family introspection_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"command", -1, describe_commands},
      {"command|count", 2, [](Call& call) { call.reply.integer(under("").size()); }},
      {"command|docs", -2, [](Call& call) { call.reply.map(0); }},
      {"command|getkeys", -3, list_keys_of},
      {"command|info", -2, describe_commands},
      {"command|list", -2, list_commands},
  });
  return kCommands;
}

}  // namespace joinery::commands
