#include "commands/lua/matcher.hpp"

#include "commands/lua/interpreter.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>

namespace joinery::commands::lua {
namespace {

constexpr int kMaxDepth = 1000;
constexpr std::size_t kStepsPerCheck = 10'000;

// What follows a percent sign: a class, its capital for the opposite, or a character for itself.
bool is_in_escape(unsigned char c, unsigned char escape) {
  const bool wanted = !absl::ascii_isupper(escape);
  switch (absl::ascii_tolower(escape)) {
    case 'a':
      return absl::ascii_isalpha(c) == wanted;
    case 'c':
      return absl::ascii_iscntrl(c) == wanted;
    case 'd':
      return absl::ascii_isdigit(c) == wanted;
    case 'l':
      return absl::ascii_islower(c) == wanted;
    case 'p':
      return absl::ascii_ispunct(c) == wanted;
    case 's':
      return absl::ascii_isspace(c) == wanted;
    case 'u':
      return absl::ascii_isupper(c) == wanted;
    case 'w':
      return absl::ascii_isalnum(c) == wanted;
    case 'x':
      return absl::ascii_isxdigit(c) == wanted;
    case 'z':
      return (c == 0) == wanted;
    default:
      return c == escape;
  }
}

// The class is ".", "a", "%a" or "[...]".
bool is_in_class(char character, std::string_view of_class) {
  const auto c = static_cast<unsigned char>(character);
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(of_class[at]); };
  if (of_class.size() == 1) return of_class[0] == '.' || of_class[0] == character;
  if (of_class[0] == '%') return is_in_escape(c, byte(1));
  const bool is_negated = of_class[1] == '^';
  bool is_listed = false;
  for (std::size_t at = is_negated ? 2 : 1; at + 1 < of_class.size() && !is_listed; ++at) {
    if (of_class[at] == '%') {
      is_listed = is_in_escape(c, byte(++at));
    } else if (of_class[at + 1] == '-' && at + 3 < of_class.size()) {
      is_listed = c >= byte(at) && c <= byte(at + 2);
      at += 2;
    } else {
      is_listed = c == byte(at);
    }
  }
  return is_listed != is_negated;
}

}  // namespace

Matcher::End Matcher::match_at(std::size_t at) {
  captures_.clear();
  const End end = rest(at, 0);
  if (end) matched_ = text_.substr(at, *end - at);
  return end;
}

Matcher::End Matcher::rest(std::size_t at, std::size_t item) {
  if (++depth_ > kMaxDepth) luaL_error(state_, "pattern too complex");
  spend(1);
  const End end = sequence(at, item);
  --depth_;
  return end;
}

Matcher::End Matcher::sequence(std::size_t at, std::size_t item) {
  for (End reached = at; reached;) {
    const char first = symbol(item);
    const char second = symbol(item + 1);
    if (first == '\0') return reached;
    if (first == '(') return opening(*reached, item);
    if (first == ')') return closing(*reached, item);
    if (first == '$' && second == '\0') return reached == text_.size() ? reached : std::nullopt;
    if (first == '%' && std::string_view("bf0123456789").find(second) != std::string_view::npos) {
      reached = special(*reached, item);
      continue;
    }
    const std::string_view of_class = class_at(item);
    const std::size_t mark = item + of_class.size();
    if (std::string_view("?*+-").find(symbol(mark)) != std::string_view::npos)
      return repetition(*reached, item, mark);
    if (!has_at((*reached)++, of_class)) break;
    item = mark;
  }
  return std::nullopt;
}

Matcher::End Matcher::opening(std::size_t at, std::size_t item) {
  if (captures_.size() == LUA_MAXCAPTURES) luaL_error(state_, "too many captures");
  const bool is_position = symbol(item + 1) == ')';
  captures_.push_back({at, is_position ? End(at) : std::nullopt, is_position});
  const End end = rest(at, item + (is_position ? 2 : 1));
  if (!end) captures_.pop_back();
  return end;
}

Matcher::End Matcher::closing(std::size_t at, std::size_t item) {
  const auto latest_first = captures_ | std::views::reverse;
  const auto open = std::ranges::find(latest_first, End(), &Capture::end);
  if (open == latest_first.end()) luaL_error(state_, "invalid pattern capture");
  open->end = at;
  const End end = rest(at, item + 1);
  if (!end) open->end.reset();
  return end;
}

Matcher::End Matcher::repetition(std::size_t at, std::size_t item, std::size_t mark) {
  const std::string_view of_class = pattern_.substr(item, mark - item);
  if (symbol(mark) == '-') {
    End end = rest(at, mark + 1);
    while (!end && has_at(at, of_class)) end = rest(++at, mark + 1);
    return end;
  }
  const std::size_t least = symbol(mark) == '+' ? 1 : 0;
  const std::size_t most = symbol(mark) == '?' ? 1 : SIZE_MAX;
  std::size_t count = 0;
  while (count < most && has_at(at + count, of_class)) ++count;
  for (++count; count > least; --count) {
    if (const End end = rest(at + count - 1, mark + 1)) return end;
  }
  return std::nullopt;
}

Matcher::End Matcher::special(std::size_t at, std::size_t& item) {
  if (symbol(item + 1) == 'b') return balanced(at, item);
  return symbol(item + 1) == 'f' ? frontier(at, item) : back_reference(at, item);
}

Matcher::End Matcher::balanced(std::size_t at, std::size_t& item) {
  const char open = symbol(item + 2);
  const char close = symbol(item + 3);
  if (close == '\0') luaL_error(state_, "unbalanced pattern");
  item += 4;
  if (!text_.substr(at).starts_with(open)) return std::nullopt;
  for (std::size_t depth = 1; ++at < text_.size(); spend(1)) {
    if (text_[at] != close) {
      if (text_[at] == open) ++depth;
    } else if (--depth == 0) {
      return at + 1;
    }
  }
  return std::nullopt;
}

Matcher::End Matcher::frontier(std::size_t at, std::size_t& item) {
  if (symbol(item + 2) != '[') luaL_error(state_, "missing '[' after '%%f' in pattern");
  const std::string_view set = class_at(item + 2);
  item += 2 + set.size();
  const bool enters = !is_in_class(at == 0 ? '\0' : text_[at - 1], set) &&
                      is_in_class(at == text_.size() ? '\0' : text_[at], set);
  return enters ? End(at) : std::nullopt;
}

Matcher::End Matcher::back_reference(std::size_t at, std::size_t& item) {
  const auto index = static_cast<std::size_t>(symbol(item + 1) - '1');
  if (index >= captures_.size() || !captures_[index].end)
    luaL_error(state_, "invalid capture index");
  item += 2;
  const auto& [begin, end, is_position] = captures_[index];
  const std::string_view earlier = text_.substr(begin, *end - begin);
  spend(1 + earlier.size());
  return !is_position && text_.substr(at).starts_with(earlier) ? End(at + earlier.size())
                                                               : std::nullopt;
}

std::string_view Matcher::class_at(std::size_t item) {
  std::size_t last = item;
  if (symbol(item) == '%' && symbol(++last) == '\0')
    luaL_error(state_, "malformed pattern (ends with '%%')");
  if (symbol(item) == '[') {
    last += symbol(item + 1) == '^' ? 2U : 1U;
    do {  // A bracket that comes first is a member.
      if (symbol(last) == '\0') luaL_error(state_, "malformed pattern (missing ']')");
      last += symbol(last) == '%' ? 2U : 1U;
    } while (symbol(last) != ']');
  }
  spend(last + 1 - item);
  return pattern_.substr(item, last + 1 - item);
}

bool Matcher::has_at(std::size_t at, std::string_view of_class) {
  spend(of_class.size());
  return at < text_.size() && is_in_class(text_[at], of_class);
}

void Matcher::spend(std::size_t steps) {
  if (steps_ += steps; steps_ < kStepsPerCheck) return;
  steps_ = 0;
  Interpreter::check_time(state_);
}

void Matcher::push_capture(std::size_t index) const {
  if (index == 0 && captures_.empty()) {
    push(state_, matched_);
    return;
  }
  if (index >= captures_.size()) luaL_error(state_, "invalid capture index");
  const auto& [begin, end, is_position] = captures_[index];
  if (!end) luaL_error(state_, "unfinished capture");
  is_position ? lua_pushnumber(state_, static_cast<double>(begin + 1))
              : push(state_, text_.substr(begin, *end - begin));
}

int Matcher::push_captures() const {
  const std::size_t count = std::max<std::size_t>(captures_.size(), 1);
  luaL_checkstack(state_, static_cast<int>(count), "too many captures");
  for (std::size_t index = 0; index < count; ++index) push_capture(index);
  return static_cast<int>(count);
}

}  // namespace joinery::commands::lua
