#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace joinery::commands {

enum class Protocol : std::uint8_t { resp2 = 2, resp3 = 3 };

/// Appends replies to a client's output, in the protocol that it speaks.
class Reply {
 public:
  /// A value that would take the output past `limit` bytes throws `Error`.
  Reply(std::string& out, const Protocol& protocol, std::size_t limit)
      : out_(out), protocol_(protocol), limit_(limit) {}

  void set_limit(std::size_t limit) { limit_ = limit; }

  void ok() { out_ += "+OK\r\n"; }
  void status(std::string_view text) { line('+', text); }
  void error(std::string_view text) { line('-', text); }
  void bulk(std::string_view bytes);
  void null() { out_ += is_resp3() ? "_\r\n" : "$-1\r\n"; }
  void null_array() { out_ += is_resp3() ? "_\r\n" : "*-1\r\n"; }
  void score(double value);
  /// A number that is already written out.
  void decimal(std::string_view text) { is_resp3() ? line(',', text) : bulk(text); }

  /// Text that a terminal should show as it is.
  void verbatim(std::string_view text, std::string_view format = "txt");
  void boolean(bool value) { is_resp3() ? line('#', value ? "t" : "f") : integer(value); }
  void big_number(std::string_view digits) { is_resp3() ? line('(', digits) : bulk(digits); }

  void integer(std::integral auto value) { number(':', static_cast<std::int64_t>(value)); }

  // Each of these is followed by its elements.

  void array(std::size_t size) { number('*', static_cast<std::int64_t>(size)); }
  void set(std::size_t size) { number(is_resp3() ? '~' : '*', static_cast<std::int64_t>(size)); }
  void map(std::size_t pairs);
  void push(std::size_t size) { number(is_resp3() ? '>' : '*', static_cast<std::int64_t>(size)); }

  /// An array of pairs, which RESP2 flattens. Each begins with `pair`.
  void pairs(std::size_t count) { array(is_resp3() ? count : 2 * count); }
  void pair() {
    if (is_resp3()) array(2);
  }

  /// An array of bulk strings.
  void list(const auto& texts) {
    array(texts.size());
    for (const auto& text : texts) bulk(text);
  }

  /// Throws `Error` if this many more bytes would pass the limit.
  void require_room(std::size_t bytes) const;

  [[nodiscard]] std::size_t mark() const { return out_.size(); }
  [[nodiscard]] std::string_view since(std::size_t mark) const {
    return std::string_view(out_).substr(mark);
  }
  void drop_since(std::size_t mark) { out_.resize(mark); }

  /// Makes an array, or what that type's byte stands for, of the elements written since the mark.
  void array_since(std::size_t mark, std::size_t size, char type = '*');

  [[nodiscard]] bool is_resp3() const { return protocol_ == Protocol::resp3; }

 private:
  void line(char type, std::string_view text);
  void number(char type, std::int64_t value);

  std::string& out_;
  const Protocol& protocol_;
  std::size_t limit_;
};

}  // namespace joinery::commands
