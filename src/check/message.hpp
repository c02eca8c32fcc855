#pragma once

// The pieces from which messages to the user are made.

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace joinery::checker {

/// Bad input or usage. The message names the place and the cause.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Runs `work`, and puts the place in front of an `InputError` from it.
template <class Work>
decltype(auto) at_place(std::string_view place, Work work) try {
  return work();
} catch (const InputError& error) {
  throw InputError(std::string(place) + ": " + error.what());
}

/// Text that is safe on a terminal: valid UTF-8 on one line, its control characters escaped, and
/// cut with "..." if it is longer than `width` characters.
std::string printable(std::string_view text, std::size_t width = 200);

/// Like `printable`, for a message from a subject: its lines stay lines.
std::string printable_lines(std::string_view text);

/// Of a byte of UTF-8.
constexpr bool starts_code_point(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
}

/// The text must be valid UTF-8.
std::vector<std::string_view> code_points(std::string_view text);

/// How many columns of a terminal it takes.
std::size_t width_of(std::string_view text);

/// `printable`, in double quotes.
std::string in_quotes(std::string_view text);

/// "1 event", "12,345 events".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = "");

/// The known name for which `name` is most likely a typo, or null.
const std::string* nearest(std::string_view name, std::span<const std::string> known);

/// `unknown event "snyc"; did you mean "sync"?`, or the known names if none is near.
InputError unknown(std::string_view what, std::string_view name,
                   std::span<const std::string> known);

}  // namespace joinery::checker
