#include "commands/key_specs.hpp"

#include <charconv>

namespace joinery::commands {

bool for_each_key_word(const Keys& keys, Words words, KeyVisitor visit) {
  if (keys.find != nullptr) return keys.find(words, visit);
  for (const KeySpec& spec : keys.specs) {
    if (spec.first == 0 || spec.use == kNotKey) break;
    auto first = static_cast<std::size_t>(spec.first);
    auto last = static_cast<std::size_t>(spec.last < 0 ? std::ssize(words) + spec.last : spec.last);
    if (spec.is_counted) {
      std::size_t count = 0;  // As in Redis, whatever follows its digits is passed over.
      std::from_chars(words[first].begin(), words[first].end(), count);
      if (count == 0 || count >= words.size() - first) return false;
      last = first++ + count;
    }
    if (first > last) return false;
    const unsigned use = spec.use_in == nullptr ? spec.use : spec.use_in(words);
    for (std::size_t at = first; at <= last; at += static_cast<std::size_t>(spec.step))
      visit(at, use);
  }
  return true;
}

}  // namespace joinery::commands
