#include "server/clients/request_parser.hpp"

#include <fmt/core.h>

#include <charconv>
#include <utility>

namespace joinery::server {
namespace {

constexpr std::size_t kMaxLengthLine = 32;
constexpr std::size_t kSmallestWord = 6;  // $0 and two line ends.

[[noreturn]] void refuse(std::string_view cause) {
  throw ProtocolError(fmt::format("ERR Protocol error: {}", cause));
}

[[noreturn]] void refuse_size(std::string_view what, std::size_t limit) {
  refuse(fmt::format("{} length: a request may have at most {} bytes", what, limit));
}

void require_few_words(std::int64_t count, std::size_t limit, bool is_authenticated) {
  if (!is_authenticated && count > RequestParser::kMaxWordsBeforeAuth && count <= INT32_MAX)
    refuse("unauthenticated multibulk length");
  if (std::cmp_greater(count, limit / kSmallestWord)) refuse_size("invalid multibulk", limit);
}

[[gnu::noinline]] std::optional<std::int64_t> read_any_length(std::string_view input,
                                                              std::size_t& at, const char* cause) {
  const std::string_view line = input.substr(at + 1, kMaxLengthLine);
  std::int64_t length = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), length);
  if (error == std::errc() && std::string_view(end, line.end()).starts_with("\r\n")) {
    at += static_cast<std::size_t>(end - line.begin()) + 3;
    return length;
  }
  if (line.size() == kMaxLengthLine || line.find('\n') != std::string_view::npos) refuse(cause);
  return std::nullopt;
}

// Reads a line such as "$12", whose first byte is there and is right, and moves past it. Nearly all
// have one digit or two.
[[gnu::always_inline]] inline std::optional<std::int64_t> read_length(std::string_view input,
                                                                      std::size_t& at,
                                                                      const char* cause) {
  const auto digit = [&](std::size_t place) {
    return static_cast<unsigned char>(input[at + place] - '0');
  };
  if (at + 5 <= input.size() && digit(1) < 10) {
    const std::size_t digits = digit(2) < 10 ? 2 : 1;
    const std::int64_t length = digits == 2 ? (digit(1) * 10) + digit(2) : digit(1);
    if (input[at + digits + 1] == '\r' && input[at + digits + 2] == '\n') {
      at += digits + 3;
      return length;
    }
  }
  return read_any_length(input, at, cause);
}

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Takes what follows a backslash between double quotes.
char take_escaped(std::string_view& line) {
  unsigned char byte = 0;
  if (line.size() >= 3 && line[0] == 'x' &&
      std::from_chars(&line[1], &line[1] + 2, byte, 16).ptr == &line[1] + 2) {
    line.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = line.front();
  line.remove_prefix(1);
  const std::size_t known = std::string_view("nrtba").find(letter);
  return known == std::string_view::npos ? letter : "\n\r\t\b\a"[known];
}

// Takes a word of an inline command, quoted as for redis-cli.
std::string take_word(std::string_view& line) {
  std::string word;
  char quote = 0;
  while (!line.empty() && (quote != 0 || !is_space(line.front()))) {
    const char c = line.front();
    line.remove_prefix(1);
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      if (line.empty() || is_space(line.front())) return word;
      break;
    } else if (c == '\\' &&
               ((quote == '"' && !line.empty()) || (quote == '\'' && line.starts_with('\'')))) {
      word += take_escaped(line);
    } else {
      word += c;
    }
  }
  if (quote != 0) refuse("unbalanced quotes in request");
  return word;
}

}  // namespace

std::size_t RequestParser::parse(std::string_view input, std::size_t limit,
                                 std::vector<std::string_view>& words, bool is_authenticated) {
  if (input.empty()) return 0;
  if (input.front() != '*') return parse_inline(input, limit, words);

  // Words from earlier pieces have moved since. They are collected once the last has come.
  if (progress_.bytes != 0) {
    if (!read_array(input, limit, is_authenticated, nullptr)) return 0;
    rewind();
  }
  const std::size_t before = words.size();
  if (read_array(input, limit, is_authenticated, &words)) return std::exchange(progress_, {}).bytes;
  words.resize(before);
  return 0;
}

bool RequestParser::read_array(std::string_view input, std::size_t limit, bool is_authenticated,
                               std::vector<std::string_view>* words) {
  if (progress_.bytes == 0) {
    const auto count = read_length(input, progress_.bytes, "invalid multibulk length");
    if (!count) return false;
    require_few_words(*count, limit, is_authenticated);
    progress_.words_left = *count;
  }
  for (; progress_.words_left > 0; --progress_.words_left) {
    std::size_t at = progress_.bytes;
    if (at == input.size()) return false;
    if (input[at] != '$') refuse(fmt::format("expected '$', got '{}'", input[at]));
    const auto length = read_length(input, at, "invalid bulk length");
    if (!length) return false;
    if (*length < 0) refuse("invalid bulk length");
    const auto size = static_cast<std::size_t>(*length);
    if (at + size + 2 > limit)
      refuse_size(is_authenticated ? "invalid bulk" : "unauthenticated bulk", limit);
    if (at + size + 2 > input.size()) return false;
    if (input[at + size] != '\r' || input[at + size + 1] != '\n')
      refuse("a string is longer than its length says");
    if (words != nullptr) words->emplace_back(&input[at], size);
    progress_.bytes = at + size + 2;
  }
  return true;
}

std::size_t RequestParser::parse_inline(std::string_view input, std::size_t limit,
                                        std::vector<std::string_view>& words) {
  const std::size_t end = input.find('\n', progress_.bytes);
  if (std::min(end, input.size()) >= std::min(limit, kMaxInline)) refuse("too big inline request");
  if (end == std::string_view::npos) {
    progress_.bytes = input.size();
    return 0;
  }
  rewind();
  for (std::string_view line = input.substr(0, end); !line.empty();) {
    if (is_space(line.front())) {
      line.remove_prefix(1);
    } else {
      words.push_back(unquoted_.emplace_back(take_word(line)));
    }
  }
  return end + 1;
}

}  // namespace joinery::server
