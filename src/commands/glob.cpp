#include "commands/glob.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

namespace joinery::commands {
namespace {

char take(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

// Takes what follows a `[`. The `]` may be missing.
bool take_class(std::string_view& pattern, char c) {
  const bool is_negated = pattern.starts_with('^');
  if (is_negated) take(pattern);
  bool is_in = false;
  while (!pattern.empty()) {
    const char first = take(pattern);
    if (first == ']') break;
    if (first == '\\' && !pattern.empty()) {
      is_in |= take(pattern) == c;
    } else if (pattern.size() >= 2 && pattern[0] == '-') {
      is_in |= std::min(first, pattern[1]) <= c && c <= std::max(first, pattern[1]);
      pattern.remove_prefix(2);
    } else {
      is_in |= first == c;
    }
  }
  return is_in != is_negated;
}

// Takes what stands for one character, and says whether `c` is such.
bool take_one(std::string_view& pattern, char c) {
  const char first = take(pattern);
  if (first == '[') return take_class(pattern, c);
  if (first == '\\' && !pattern.empty()) return take(pattern) == c;
  return first == '?' || first == c;
}

}  // namespace

bool matches(std::string_view pattern, std::string_view text) {
  // Only the last star need ever give way: these are the pattern and the text after it.
  std::optional<std::pair<std::string_view, std::string_view>> after_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      take(pattern);
      if (pattern.empty()) return true;
      after_star = {pattern, text};
    } else if (pattern.empty() || !take_one(pattern, take(text))) {
      if (!after_star) return false;
      take(after_star->second);
      std::tie(pattern, text) = *after_star;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace joinery::commands
