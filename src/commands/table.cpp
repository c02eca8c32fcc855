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

[[noreturn]] void refuse_subcommand(Words words) {
  const std::string_view name = words[1].substr(0, std::min(words[1].find('\0'), kMaxQuoted));
  std::string text =
      fmt::format("ERR unknown subcommand '{}'. Try {} HELP.", name, upper_case(words[0]));
  if (changes_redis_cluster(lower_case(fmt::format("{}|{}", words[0], name))))
    text += " To change Joinery's shards, edit the shard map and run `joinery reshard`.";
  throw UnknownCommand(text);
}

// In order of name, and each with its category.
std::vector<Command> gather_families() {
  std::vector<Command> rows;
  for (const Family& family : {acl_commands(),          bitfield_commands(),
                               bitmap_commands(),       client_commands(),
                               cluster_commands(),      connection_commands(),
                               crdt_commands(),         deadline_commands(),
                               dump_commands(),         flush_commands(),
                               function_commands(),     geo_commands(),
                               geo_search_commands(),   hash_commands(),
                               home_commands(),         hyperloglog_commands(),
                               import_commands(),       introspection_commands(),
                               key_commands(),          lcs_commands(),
                               list_commands(),         list_pop_commands(),
                               pubsub_commands(),       scripting_commands(),
                               server_commands(),       set_commands(),
                               shard_commands(),        slot_commands(),
                               sort_commands(),         sorted_set_algebra_commands(),
                               sorted_set_commands(),   sorted_set_range_commands(),
                               stream_commands(),       stream_claim_commands(),
                               stream_group_commands(), stream_info_commands(),
                               stream_read_commands(),  string_commands(),
                               transaction_commands(),  latency_commands(),
                               memory_commands(),       tracking_commands()}) {
    for (const Command& command : family.commands)
      rows.emplace_back(command).category = command.category ? command.category : family.category;
  }
  std::ranges::sort(rows, {}, &Command::name);
  for (std::uint16_t number = 0; Command & row : rows) row.number = number++;
  return rows;
}

}  // namespace

const std::vector<const Command*>& all_commands() {
  static const std::vector<Command> kRows = gather_families();
  static const auto kAll = [] {
    std::vector<const Command*> all;
    for (const Command& command : kRows) all.push_back(&command);
    return all;
  }();
  return kAll;
}

const Command* command_named(std::string_view name) {
  const Listed* found = listed(name);
  return found == nullptr ? nullptr : found->command;
}

const Command* find_command(Words words) {
  const Listed* found = listed(words[0]);
  if (found == nullptr || found->command->name.find('|') != std::string_view::npos) return nullptr;
  if (!found->has_subcommands || words.size() == 1) return found->command;
  return command_named(fmt::format("{}|{}", found->command->name, words[1].substr(0, kMaxQuoted)));
}

const Command& command_for(Words words) {
  const Command* command = find_command(words);
  if (command == nullptr) {
    if (find_command(words.first(1)) == nullptr) refuse_unknown(words);
    refuse_subcommand(words);
  }
  if (!command->takes(words.size())) throw wrong_arity(command->name);
  return *command;
}

bool has_subcommands(const Command& command) { return listed(command.name)->has_subcommands; }

bool only_has_subcommands(const Command& command) {
  return command.run == list_subcommands && !command.name.ends_with("|help");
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
