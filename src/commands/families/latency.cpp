#include "commands/monitoring/command_log.hpp"
#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

using namespace std::chrono_literals;

void list_latest_delays(Call& call) {
  const auto& all = call.host.command_log().delays;
  call.reply.array(all.size());
  for (const auto& [event, delays] : all) {
    call.reply.array(4);
    call.reply.bulk(event);
    for (const std::int64_t number :
         {delays.latest.back().first, delays.latest.back().second, delays.longest})
      call.reply.integer(number);
  }
}

void list_delays(Call& call) {
  const auto& all = call.host.command_log().delays;
  const auto found = all.find(call[2]);
  const CommandLog::Delays delays = found == all.end() ? CommandLog::Delays() : found->second;
  call.reply.array(delays.latest.size());
  for (const auto& [second, delay] : delays.latest) {
    call.reply.array(2);
    call.reply.integer(second);
    call.reply.integer(delay);
  }
}

void clear_delays(Call& call) {
  const Words events = call.words.subspan(2);
  call.reply.integer(std::erase_if(call.host.command_log().delays, [&](const auto& entry) {
    return events.empty() || std::ranges::count(events, entry.first) > 0;
  }));
}

void draw_delays(Call& call) {
  constexpr Milliseconds kWidth = 50;
  const auto& all = call.host.command_log().delays;
  const auto found = all.find(call[2]);
  if (found == all.end())
    throw Error(fmt::format("ERR No samples available for event '{}'", call[2].substr(0, 128)));
  const auto& [latest, longest] = found->second;
  std::string text = fmt::format("{} - all time high {} ms\n", found->first, longest);
  for (const auto& [second, delay] : latest) {
    text += fmt::format("{:>7} s ago {:>7} ms {:#<{}}\n", (call.keyspace.now() / 1000) - second,
                        delay, "#", 1 + (kWidth * delay / longest));
  }
  call.reply.verbatim(text);
}

void explain_delays(Call& call) {
  std::string text;
  for (const auto& [event, delays] : call.host.command_log().delays) {
    text += fmt::format("{}: slow in {} seconds, and at worst {} ms. {}\n", event,
                        delays.latest.size(), delays.longest,
                        event == "background-work"
                            ? "That is merging, expiry, eviction and checkpoints; see whether the "
                              "machine is short of CPU."
                            : "SLOWLOG GET shows which commands.");
  }
  call.reply.verbatim(
      text.empty() ? "Nothing has taken as long as latency-monitor-threshold, or that is 0.\n"
                   : text);
}

void reply_with_histogram(Reply& reply, const CommandLog::Totals& totals) {
  std::vector<std::pair<std::int64_t, std::uint64_t>> steps;
  std::uint64_t counted = 0;
  for (auto limit = 1us; counted < totals.calls; limit *= 2) {
    const std::uint64_t below = limit > 1h ? totals.calls : totals.times.count_below(limit);
    if (std::exchange(counted, below) < below) steps.emplace_back(limit.count(), below);
  }
  reply.map(2);
  reply.bulk("calls");
  reply.integer(totals.calls);
  reply.bulk("histogram_usec");
  reply.map(steps.size());
  for (const auto& [limit, count] : steps) {
    reply.integer(limit);
    reply.integer(count);
  }
}

void list_histograms(Call& call) {
  std::set<std::string, std::less<>> wanted;
  for (const std::string_view name : call.words.subspan(2)) wanted.insert(lower_case(name));
  std::vector<const CommandLog::Totals*> all = call.host.command_log().totals();
  std::erase_if(all, [&](const CommandLog::Totals* totals) {
    const std::string_view name = totals->command->name;
    return totals->calls == 0 || (!wanted.empty() && !wanted.contains(name) &&
                                  !wanted.contains(name.substr(0, name.find('|'))));
  });
  call.reply.map(all.size());
  for (const CommandLog::Totals* totals : all) {
    call.reply.bulk(totals->command->name);
    reply_with_histogram(call.reply, *totals);
  }
}

}  // namespace

Family latency_commands() {
  constexpr unsigned kInspects = kNoScript | kAdmin;
  static constexpr auto kCommands = std::to_array<Command>({
      {"latency", -2, list_subcommands},
      {"latency|doctor", 2, explain_delays, kInspects},
      {"latency|graph", 3, draw_delays, kInspects},
      {"latency|help", 2, list_subcommands},
      {"latency|histogram", -2, list_histograms, kInspects},
      {"latency|history", 3, list_delays, kInspects},
      {"latency|latest", 2, list_latest_delays, kInspects},
      {"latency|reset", -2, clear_delays, kInspects},
  });
  return {kCommands};
}

}  // namespace joinery::commands
