#include "commands/table.hpp"

#include "commands/absent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxQuoted = 128;

struct Listed {
  const Command* command = nullptr;
  bool has_subcommands = false;
};

const Listed* listed(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Listed> by_name;
    for (const Command* command : all_commands()) {
      by_name[command->name].command = command;
      const std::size_t bar = command->name.find('|');
      if (bar != std::string_view::npos)
        by_name[command->name.substr(0, bar)].has_subcommands = true;
    }
    return by_name;
  }();
  const auto found = kByName.find(lower_case(name.substr(0, kMaxQuoted)));
  return found == kByName.end() ? nullptr : &found->second;
}

std::string upper_case(std::string_view name) {
  std::string raised(name);
  for (char& c : raised) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return raised;
}

[[noreturn]] void refuse_unknown(Words words) {
  const std::string_view name = words[0].substr(0, kMaxQuoted);
  if (const auto feature = absent_feature(lower_case(name))) {
    throw Error(
        fmt::format("ERR unknown command '{}': Joinery does not support {}", name, *feature));
  }
  std::string quoted;
  for (const std::string_view word : words.subspan(1)) {
    if (quoted.size() >= kMaxQuoted) break;
    quoted +=
        fmt::format("'{}' ", word.substr(0, std::min(word.find('\0'), kMaxQuoted - quoted.size())));
  }
  throw UnknownCommand(fmt::format("ERR unknown command '{}', with args beginning with: {}",
                                   name.substr(0, name.find('\0')), quoted));
}

const Command& subcommand(const Command& parent, std::string_view name) {
  static constexpr Command kHelp{"help", 2, list_subcommands};
  name = name.substr(0, kMaxQuoted);
  if (lower_case(name) == kHelp.name) return kHelp;
  const Command* found = command_named(fmt::format("{}|{}", parent.name, name));
  if (found == nullptr) {
    throw UnknownCommand(fmt::format("ERR unknown subcommand '{}'. Try {} HELP.",
                                     name.substr(0, name.find('\0')), upper_case(parent.name)));
  }
  return *found;
}

}  // namespace

const std::vector<const Command*>& all_commands() {
  static const auto kAll = [] {
    std::vector<const Command*> all;
    for (const Family family :
         {client_commands(), cluster_commands(), connection_commands(), crdt_commands(),
          deadline_commands(), hash_commands(), introspection_commands(), key_commands(),
          scripting_commands(), server_commands(), set_commands(), sorted_set_algebra_commands(),
          sorted_set_commands(), sorted_set_range_commands(), string_commands(),
          transaction_commands()}) {
      for (const Command& command : family) all.push_back(&command);
    }
    std::ranges::sort(all, {}, &Command::name);
    return all;
  }();
  return kAll;
}

const Command* command_named(std::string_view name) {
  const Listed* found = listed(name);
  return found == nullptr ? nullptr : found->command;
}

const Command& command_for(Words words) {
  const Listed* found = listed(words[0]);
  if (found == nullptr || found->command->name.find('|') != std::string_view::npos)
    refuse_unknown(words);
  const Command& command = found->has_subcommands && words.size() > 1
                               ? subcommand(*found->command, words[1])
                               : *found->command;
  if (!command.takes(words.size())) throw wrong_arity(command.name);
  return command;
}

void list_subcommands(Call& call) {
  const std::string prefix = lower_case(call[0]) + '|';
  const std::size_t mark = call.reply.mark();
  call.reply.status(upper_case(call[0]) + " has these subcommands:");
  std::size_t lines = 1;
  for (const Command* command : all_commands()) {
    if (!command->name.starts_with(prefix)) continue;
    call.reply.status(upper_case(command->name.substr(prefix.size())));
    ++lines;
  }
  call.reply.array_since(mark, lines);
}

}  // namespace joinery::commands
