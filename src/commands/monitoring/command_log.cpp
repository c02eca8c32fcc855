#include "commands/monitoring/command_log.hpp"

#include "commands/table.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxWords = 32;
constexpr std::size_t kMaxWord = 128;
constexpr std::size_t kMaxCode = 33;
constexpr std::size_t kMaxCodes = 128;
constexpr std::size_t kMaxDelays = 160;

std::vector<std::string> excerpt(const Command& command, Words words) {
  if (const std::size_t shown = words_without_secrets(command, words); shown < words.size()) {
    std::vector<std::string> kept(words.begin(),
                                  words.begin() + static_cast<std::ptrdiff_t>(shown));
    kept.emplace_back("(redacted)");
    return kept;
  }
  std::vector<std::string> kept;
  for (const std::string_view word :
       words.first(words.size() > kMaxWords ? kMaxWords - 1 : words.size())) {
    kept.emplace_back(word.substr(0, kMaxWord));
    if (word.size() > kMaxWord)
      kept.back() += fmt::format("... ({} more bytes)", word.size() - kMaxWord);
  }
  if (kept.size() < words.size())
    kept.push_back(fmt::format("... ({} more arguments)", words.size() - kept.size()));
  return kept;
}

}  // namespace

std::size_t words_without_secrets(const Command& command, Words words) {
  if (command.has(kBeforeAuth)) return 1;
  return command.name == "acl|setuser" || command.name == "config|set" ? 2 : words.size();
}

CommandLog::CommandLog() : totals_(all_commands().size()) {}

CommandLog::Totals& CommandLog::totals_of(const Command& command) {
  std::unique_ptr<Totals>& totals = totals_[command.number];
  if (!totals) totals = std::make_unique<Totals>(&command);
  return *totals;
}

void CommandLog::count(const Command& command, Duration took) {
  Totals& totals = totals_of(command);
  ++calls_;
  ++totals.calls;
  totals.time += took;
  totals.times.add(took);
}

void CommandLog::record(const Command& command, const Call& call, Duration took) {
  count(command, took);
  if (limits_.delay.count() > 0)
    note_delay(command.has(kFast) ? "fast-command" : "command", took, call.keyspace.now());
  if (took < limits_.slow || limits_.slow.count() < 0) return;
  slow_.push_front({next_id_++, call.keyspace.now(), took, excerpt(command, call.words),
                    call.session.address, call.session.name});
  while (slow_.size() > limits_.most_slow) slow_.pop_back();
}

// A script can make up any code, so only so many plain ones are kept apart.
void CommandLog::count_error(const Command* command, std::string_view reply, bool has_run) {
  if (command != nullptr) ++(has_run ? totals_of(*command).failed : totals_of(*command).rejected);
  std::string_view code = reply.substr(1, kMaxCode);
  const std::size_t end = code.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  code = end != 0 && end < code.size() && (code[end] == ' ' || code[end] == '\r')
             ? code.substr(0, end)
             : "ERR";
  ++errors_[std::string(errors_.size() < kMaxCodes || errors_.contains(code) ? code : "ERR")];
}

void CommandLog::note_delay(std::string_view event, Duration took, Milliseconds now) {
  if (limits_.delay.count() == 0 || took < limits_.delay) return;
  auto& [latest, longest] = delays[std::string(event)];
  const Milliseconds delay = took / std::chrono::milliseconds(1);
  if (latest.empty() || latest.back().first != now / 1000) latest.emplace_back(now / 1000, 0);
  if (latest.size() > kMaxDelays) latest.pop_front();
  latest.back().second = std::max(latest.back().second, delay);
  longest = std::max(longest, delay);
}

std::vector<const CommandLog::Totals*> CommandLog::totals() const {
  std::vector<const Totals*> used;
  for (const auto& totals : totals_) {
    if (totals) used.push_back(totals.get());
  }
  return used;
}

void CommandLog::reset_counts() {
  for (auto& totals : totals_) totals.reset();
  calls_ = 0;
  errors_.clear();
}

}  // namespace joinery::commands
