#include "commands/reply.hpp"

#include "commands/error.hpp"
#include "commands/numbers.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace joinery::commands {

void Reply::require_room(std::size_t bytes) const {
  if (out_.size() + bytes > limit_) {
    throw Error(
        fmt::format("ERR the reply would pass the limit of {} bytes; ask for less", limit_));
  }
}

void Reply::bulk(std::string_view bytes) {
  require_room(bytes.size());
  number('$', std::ssize(bytes));
  out_.append(bytes).append("\r\n");
}

void Reply::score(double value) { decimal(score_text(value)); }

void Reply::verbatim(std::string_view text, std::string_view format) {
  if (is_resp3()) {
    std::string padded(format);
    padded.resize(3, ' ');
    out_ += fmt::format("={}\r\n{}:{}\r\n", text.size() + 4, padded, text);
  } else {
    bulk(text);
  }
}

void Reply::map(std::size_t pairs) {
  if (is_resp3()) {
    number('%', static_cast<std::int64_t>(pairs));
  } else {
    array(2 * pairs);
  }
}

void Reply::array_since(std::size_t mark, std::size_t size, char type) {
  out_.insert(mark, fmt::format("{}{}\r\n", type, size));
}

// The text may quote a client, whose line break must not begin another reply.
void Reply::line(char type, std::string_view text) {
  out_ += type;
  for (const char c : text) out_ += c == '\r' || c == '\n' ? ' ' : c;
  out_ += "\r\n";
}

void Reply::number(char type, std::int64_t value) {
  std::array<char, 24> text{type};
  char* end = std::to_chars(&text[1], &text[22], value).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out_.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

}  // namespace joinery::commands
