#include "commands/key_words.hpp"

#include "commands/numbers.hpp"

namespace joinery::commands {

bool for_each_key_word(const Command& command, Words words,
                       absl::FunctionRef<void(std::size_t at)> visit) {
  const Keys& keys = command.keys;
  const std::int64_t last = keys.last < 0 ? std::ssize(words) + keys.last : keys.last;
  for (std::int64_t at = keys.first; keys.step != 0 && at <= last; at += keys.step)
    visit(static_cast<std::size_t>(at));
  if (keys.count_at == 0) return true;

  const auto count_at = static_cast<std::size_t>(keys.count_at);
  const std::int64_t count = to_integer(words[count_at]).value_or(-1);
  if (count < 0 || std::cmp_greater_equal(count, words.size() - count_at)) return false;
  for (std::size_t at = 1; std::cmp_less_equal(at, count); ++at) visit(count_at + at);
  return true;
}

}  // namespace joinery::commands
