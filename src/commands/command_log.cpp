#include "commands/command_log.hpp"

#include <fmt/core.h>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxWords = 32;
constexpr std::size_t kMaxWord = 128;

// How many words, from the first, can hold no password.
std::size_t words_without_secrets(const Command& command, Words words) {
  if (command.has(kBeforeAuth)) return 1;
  return command.name == "acl|setuser" || command.name == "config|set" ? 2 : words.size();
}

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

void CommandLog::record(const Command& command, const Call& call, Duration took) {
  if (last_ == nullptr || last_->first != &command) last_ = &*totals_.try_emplace(&command).first;
  Totals& totals = last_->second;
  ++calls_;
  ++totals.calls;
  totals.time += took;
  const auto microseconds = static_cast<std::uint64_t>(took.count()) / 1000;
  ++totals.buckets[std::min<std::size_t>((std::bit_width(microseconds) + 1) / 2, kBuckets - 1)];

  if (took < limits_.slow || limits_.slow.count() < 0) return;
  slow_.push_front({next_id_++, call.keyspace.now(), took, excerpt(command, call.words),
                    call.session.address, call.session.name});
  while (slow_.size() > limits_.most_slow) slow_.pop_back();
}

}  // namespace joinery::commands
