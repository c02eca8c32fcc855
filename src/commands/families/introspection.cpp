// COMMAND, which describes the table.

#include "commands/glob.hpp"
#include "commands/reference.hpp"
#include "commands/table.hpp"

#include <algorithm>

namespace joinery::commands {
namespace {

using Labels = std::initializer_list<std::pair<std::string_view, bool>>;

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

// A set of those that apply.
void reply_labels(Reply& reply, Labels labels) {
  reply.set(
      static_cast<std::size_t>(std::ranges::count(labels, true, &Labels::value_type::second)));
  for (const auto& [label, applies] : labels) {
    if (applies) reply.status(label);
  }
}

void reply_flags(Reply& reply, const Command& command) {
  const auto has_any = [&](unsigned traits) { return (command.traits & traits) != 0; };
  const bool is_exec = command.has(kRunsQueue);
  const bool runs_while_loading =
      is_exec || (!has_any(kReads | kWrites | kAfterLoading) && !only_has_subcommands(command));
  reply_labels(reply,
               {{"write", command.writes_keys()},
                {"readonly", command.is_read_only()},
                {"denyoom", command.has(kGrows)},
                {"admin", command.has(kAdmin)},
                {"pubsub", command.has(kPubSub)},
                {"noscript", has_any(kNeverInScripts)},
                {"blocking", command.has(kBlocks)},
                {"loading", runs_while_loading},
                {"stale", runs_while_loading || command.has(kStale)},
                {"skip_monitor", command.has(kEvaluates)},
                {"fast", command.has(kFast)},
                {"no_auth", command.has(kBeforeAuth)},
                {"no_mandatory_keys", command.has(kEvaluates)},
                {"no_async_loading", command.has(kAdmin) && !runs_while_loading},
                {"no_multi", command.has(kNoTransaction)},
                {"movablekeys", std::ranges::any_of(command.keys.specs, &KeySpec::is_movable)},
                {"allow_busy", has_any(kAnsweredWhileBusy) && !is_exec}});
}

// The first key, the last and the step, which is all that clients knew before key specs.
void reply_key_range(Reply& reply, const Keys& keys) {
  KeySpec range{.step = 0};
  for (const KeySpec& spec : keys.specs) {
    if (spec.first == 0 || spec.is_movable()) continue;
    range = {
        .first = range.first == 0 ? spec.first : range.first, .last = spec.last, .step = spec.step};
  }
  for (const int word : {range.first, range.last, range.step}) reply.integer(word);
}

void reply_categories(Reply& reply, const Command& command) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < kCategoryNames.size(); ++at) {
    if (is_in_category(command, static_cast<Category>(at)))
      names.push_back(std::string("@").append(kCategoryNames[at]));
  }
  reply.set(names.size());
  for (const std::string& name : names) reply.status(name);
}

void reply_key_use(Reply& reply, unsigned use, bool is_variable = false) {
  const auto has = [&](unsigned part) { return (use & part) != 0; };
  reply_labels(reply, {{"RO", has(kRO)},
                       {"RW", has(kRW)},
                       {"OW", has(kOW)},
                       {"RM", has(kRM)},
                       {"access", has(kAccess)},
                       {"update", has(kUpdate)},
                       {"insert", has(kInsert)},
                       {"delete", has(kDelete)},
                       {"not_key", has(kNotKey)},
                       {"variable_flags", is_variable}});
}

void reply_key_search(Reply& reply, std::string_view stage, std::string_view type,
                      std::initializer_list<std::pair<std::string_view, int>> numbers,
                      std::string_view keyword = {}) {
  reply.bulk(stage);
  reply.map(2);
  reply.bulk("type");
  reply.bulk(type);
  reply.bulk("spec");
  reply.map(numbers.size() + (keyword.empty() ? 0 : 1));
  if (!keyword.empty()) {
    reply.bulk("keyword");
    reply.bulk(keyword);
  }
  for (const auto& [name, number] : numbers) {
    reply.bulk(name);
    reply.integer(number);
  }
}

void reply_key_specs(Reply& reply, const Keys& keys) {
  const auto specs =
      std::ranges::subrange(keys.specs.begin(), std::ranges::find(keys.specs, 0, &KeySpec::first));
  reply.set(specs.size());
  for (const KeySpec& spec : specs) {
    reply.map(3);
    reply.bulk("flags");
    reply_key_use(reply, spec.use, spec.use_in != nullptr);
    if (spec.is_unknown) {
      for (const char* stage : {"begin_search", "find_keys"})
        reply_key_search(reply, stage, "unknown", {});
      continue;
    }
    spec.keyword.empty() ? reply_key_search(reply, "begin_search", "index", {{"index", spec.first}})
                         : reply_key_search(reply, "begin_search", "keyword",
                                            {{"startfrom", spec.first}}, spec.keyword);
    if (spec.is_counted) {
      reply_key_search(reply, "find_keys", "keynum",
                       {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", spec.step}});
    } else {
      const int last = spec.last < 0 ? spec.last : spec.last - spec.first;
      reply_key_search(
          reply, "find_keys", "range",
          {{"lastkey", last}, {"keystep", spec.step}, {"limit", spec.is_half ? 2 : 0}});
    }
  }
}

void describe(Reply& reply, const Command& command) {
  reply.array(10);
  reply.bulk(command.name);
  reply.integer(command.arity);
  reply_flags(reply, command);
  reply_key_range(reply, command.keys);
  reply_categories(reply, command);
  const std::vector<std::string>& tips = reference_for(command.name).tips;
  reply.set(tips.size());
  for (const std::string& tip : tips) reply.bulk(tip);
  reply_key_specs(reply, command.keys);
  const std::vector<const Command*> subcommands = under(command.name);
  subcommands.empty() ? reply.set(0) : reply.array(subcommands.size());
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

void reply_arguments(Reply& reply, const std::vector<Argument>& arguments) {
  reply.bulk("arguments");
  reply.array(arguments.size());
  for (const Argument& argument : arguments) {
    const bool has_flags = argument.is_optional || argument.is_repeated;
    reply.map(2U + (argument.token.empty() ? 0 : 1) + (has_flags ? 1 : 0) +
              (argument.parts.empty() ? 0 : 1));
    for (const auto& [name, text] :
         {std::pair{"name", argument.name}, {"type", argument.type}, {"token", argument.token}}) {
      if (text.empty()) continue;
      reply.bulk(name);
      reply.bulk(text);
    }
    if (has_flags) {
      reply.bulk("flags");
      reply_labels(reply, {{"optional", argument.is_optional}, {"multiple", argument.is_repeated}});
    }
    if (!argument.parts.empty()) reply_arguments(reply, argument.parts);
  }
}

std::string_view group_of(const Command& command) {
  if (command.has(kPubSub)) return "pubsub";
  if (!command.category || command.name.starts_with("command")) return "server";
  if (command.category == Category::keyspace) return "generic";
  if (command.category == Category::sortedset) return "sorted-set";
  if (command.category == Category::transaction) return "transactions";
  return kCategoryNames.at(static_cast<std::size_t>(*command.category));
}

void reply_docs(Reply& reply, const std::vector<const Command*>& commands) {
  reply.map(commands.size());
  for (const Command* command : commands) {
    const Reference& reference = reference_for(command->name);
    const std::vector<const Command*> subcommands = under(command->name);
    reply.bulk(command->name);
    reply.map(2U + (reference.arguments.empty() ? 0 : 1) + (subcommands.empty() ? 0 : 1));
    reply.bulk("summary");
    reply.bulk(reference.summary);
    reply.bulk("group");
    reply.bulk(group_of(*command));
    if (!reference.arguments.empty()) reply_arguments(reply, reference.arguments);
    if (subcommands.empty()) continue;
    reply.bulk("subcommands");
    reply_docs(reply, subcommands);
  }
}

void document_commands(Call& call) {
  std::vector<const Command*> commands;
  for (std::size_t at = 2; at < call.size(); ++at) commands.push_back(command_named(call[at]));
  std::erase(commands, nullptr);
  reply_docs(call.reply, call.size() == 2 ? under("") : commands);
}

void name_commands(Call& call) {
  const bool is_filtered = call.size() == 5 && call.is(2, "filterby") &&
                           (call.is(3, "pattern") || call.is(3, "aclcat") || call.is(3, "module"));
  require(call.size() == 2 || is_filtered, kSyntaxError);
  const std::string pattern = call.is(3, "pattern") ? lower_case(call[4]) : "";
  const auto category = call.is(3, "aclcat") ? category_named(call[4]) : std::nullopt;
  std::vector<std::string_view> names;
  for (const Command* command : all_commands()) {
    if (!is_filtered ||
        (category ? is_in_category(*command, *category) : matches(pattern, command->name)))
      names.push_back(command->name);
  }
  call.reply.list(names);
}

template <bool WithUses>
void list_keys_of(Call& call) {
  const Words words = call.words.subspan(2);
  const Command* command = find_command(words);
  if (command == nullptr) throw Error("ERR Invalid command specified");
  require(!command->keys.empty() && command->keys.specs[0].use != kNotKey,
          "ERR The command has no key arguments");
  require(command->takes(words.size()), "ERR Invalid number of arguments specified for command");

  const std::size_t mark = call.reply.mark();
  std::size_t count = 0;
  const bool are_found = for_each_key_word(command->keys, words, [&](std::size_t at, unsigned use) {
    if (WithUses) call.reply.array(2);
    call.reply.bulk(words[at]);
    if (WithUses) reply_key_use(call.reply, use);
    ++count;
  });
  require(are_found || command->has(kEvaluates), "ERR Invalid arguments specified for command");
  call.reply.array_since(mark, count);
}

}  // namespace

Family introspection_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"command", -1, describe_commands},
      {"command|count", 2, [](Call& call) { call.reply.integer(under("").size()); }},
      {"command|docs", -2, document_commands},
      {"command|getkeys", -4, list_keys_of<false>},
      {"command|getkeysandflags", -4, list_keys_of<true>},
      {"command|help", 2, list_subcommands},
      {"command|info", -2, describe_commands},
      {"command|list", -2, name_commands},
  });
  return {kCommands, Category::connection};
}

}  // namespace joinery::commands
