#include "commands/glob.hpp"
#include "commands/monitoring/command_log.hpp"
#include "commands/monitoring/monitors.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace joinery::commands {
namespace {

void info(Call& call) {
  std::set<std::string> wanted;
  for (const std::string_view word : call.words.subspan(1)) wanted.insert(lower_case(word));
  const bool wants_all = wanted.empty() || wanted.contains("all") || wanted.contains("default") ||
                         wanted.contains("everything");
  std::string text;
  for (const auto& [title, fields] : call.host.info()) {
    if (!wants_all && !wanted.contains(lower_case(title))) continue;
    text += fmt::format("{}# {}\r\n", text.empty() ? "" : "\r\n", title);
    for (const auto& [name, value] : fields) text += fmt::format("{}:{}\r\n", name, value);
  }
  call.reply.verbatim(text);
}

void get_settings(Call& call) {
  Fields settings = call.host.settings();
  std::erase_if(settings, [&](const auto& setting) {
    return std::ranges::none_of(call.words.subspan(2), [&](std::string_view pattern) {
      return matches(lower_case(pattern), setting.first);
    });
  });
  call.reply.map(settings.size());
  for (const auto& [name, value] : settings) {
    call.reply.bulk(name);
    call.reply.bulk(value);
  }
}

void change_settings(Call& call) {
  require(call.size() % 2 == 0, kSyntaxError);
  Fields values;
  for (std::size_t at = 2; at < call.size(); at += 2)
    values.emplace_back(lower_case(call[at]), call[at + 1]);
  call.host.change_settings(values);
  call.reply.ok();
}

void rewrite_settings(Call& call) {
  call.host.rewrite_settings();
  call.reply.ok();
}

void reset_statistics(Call& call) {
  call.host.reset_statistics();
  call.reply.ok();
}

void start_monitoring(Call& call) {
  require(call.may_wait, "ERR MONITOR isn't allowed for DENY BLOCKING client");
  call.host.monitors().add(call.session);
  call.reply.ok();
}

// Every member takes writes, and none is another's replica.
void give_role(Call& call) {
  call.reply.array(3);
  call.reply.bulk("master");
  call.reply.integer(0);
  call.reply.array(0);
}

void get_time(Call& call) {
  const std::uint64_t microseconds = call.host.wall_time() / 1000;
  call.reply.array(2);
  call.reply.bulk(std::to_string(microseconds / 1'000'000));
  call.reply.bulk(std::to_string(microseconds % 1'000'000));
}

void list_slow_commands(Call& call) {
  constexpr const char* kInvalid = "ERR count should be greater than or equal to -1";
  if (call.size() > 3) throw wrong_subcommand_words(call);
  const auto& slow = call.host.command_log().slow();
  const std::size_t count =
      std::min(slow.size(), call.size() == 3 ? call.at_least(-1, 2, kInvalid) : 10);
  call.reply.array(count);
  for (std::size_t at = 0; at < count; ++at) {
    call.reply.array(6);
    call.reply.integer(slow[at].id);
    call.reply.integer(slow[at].at / 1000);
    call.reply.integer(slow[at].took / std::chrono::microseconds(1));
    call.reply.list(slow[at].words);
    call.reply.bulk(slow[at].address);
    call.reply.bulk(slow[at].client);
  }
}

void clear_slow_commands(Call& call) {
  call.host.command_log().clear_slow();
  call.reply.ok();
}

void start_checkpoint(Call& call) {
  require(call.size() == 1 || (call.size() == 2 && call.is(1, "schedule")), kSyntaxError);
  call.host.request_checkpoint();
  call.reply.status(call.is(0, "bgsave") ? "Background saving started"
                                         : "Background append only file rewriting started");
}

// The journal is synced whatever the options say.
void shut_down(Call& call) {
  std::set<std::string> options;
  for (std::size_t at = 1; at < call.size(); ++at) {
    require(call.is(at, "nosave") || call.is(at, "save") || call.is(at, "now") ||
                call.is(at, "force") || call.is(at, "abort"),
            kSyntaxError);
    options.insert(lower_case(call[at]));
  }
  require(!options.contains("save") || !options.contains("nosave"), kSyntaxError);
  require(!options.contains("abort"),
          options.size() == 1 ? "ERR No shutdown in progress." : kSyntaxError);
  call.session.is_ending = true;
  call.host.shut_down();
}

}  // namespace

Family server_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"bgrewriteaof", 1, start_checkpoint, kNoScript | kAfterLoading | kAdmin},
      {"bgsave", -1, start_checkpoint, kNoScript | kAfterLoading | kAdmin},
      {"config", -2, list_subcommands},
      {"config|get", -3, get_settings, kNoScript | kAdmin},
      {"config|help", 2, list_subcommands},
      {"config|resetstat", 2, reset_statistics, kNoScript | kAdmin},
      {"config|rewrite", 2, rewrite_settings, kNoScript | kAdmin},
      {"config|set", -4, change_settings, kNoScript | kAdmin},
      {"info", -1, info, kDangerous},
      {.name = "lastsave",
       .arity = 1,
       .run = [](Call& call) { call.reply.integer(call.host.last_checkpoint() / 1000); },
       .traits = kDangerous | kFast,
       .category = Category::admin},
      {"monitor", 1, start_monitoring, kNoScript | kAdmin},
      {.name = "role",
       .arity = 1,
       .run = give_role,
       .traits = kNoScript | kDangerous | kFast,
       .category = Category::admin},
      {"save", 1, [](Call& call) { call.reply.ok(); }, kSyncs | kNoTransaction | kAdmin},
      {"shutdown", -1, shut_down, kNoTransaction | kWhileBusy | kAdmin},
      {"slowlog", -2, list_subcommands},
      {"slowlog|get", -2, list_slow_commands, kAdmin},
      {"slowlog|help", 2, list_subcommands},
      {"slowlog|len", 2,
       [](Call& call) { call.reply.integer(call.host.command_log().slow().size()); }, kAdmin},
      {"slowlog|reset", 2, clear_slow_commands, kAdmin},
      {"time", 1, get_time, kFast},
  });
  return {kCommands};
}

}  // namespace joinery::commands
