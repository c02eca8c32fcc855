#include "commands/numbers.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>

namespace joinery::commands {
namespace {

constexpr std::size_t kMaxFloatText = 5120;

template <class Float>
std::optional<Float> read_whole(std::string_view text, Float (*read)(const char*, char**)) {
  if (text.empty() || std::isspace(static_cast<unsigned char>(text[0])) != 0) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const Float value = read(terminated.c_str(), &end);
  const bool is_out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (end != terminated.data() + text.size() || is_out_of_range || std::isnan(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

std::optional<std::int64_t> to_integer(std::string_view text) {
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> to_score(std::string_view text) {
  if (const auto whole = to_integer(text)) return static_cast<double>(*whole);
  return read_whole(text, std::strtod);
}

std::optional<long double> to_float(std::string_view text) {
  return text.size() < kMaxFloatText ? read_whole(text, std::strtold) : std::nullopt;
}

std::optional<double> to_score_bound(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  return *end != '\0' || std::isnan(value) ? std::nullopt : std::optional(value);
}

std::optional<double> to_sort_weight(std::string_view text) {
  errno = 0;
  const std::optional<double> weight = to_score_bound(text);
  return errno == ERANGE ? std::nullopt : weight;
}

std::string score_text(double score) { return fmt::format("{:.17g}", score); }

std::string float_text(long double value) {
  std::array<char, kMaxFloatText> digits;  // NOLINT(*-member-init)
  std::string_view text(
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 17).ptr);
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

}  // namespace joinery::commands
