#include "check/message.hpp"

#include "check/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <vector>

namespace joinery::checker {
namespace {

// The edits, a swap of neighbours among them, that turn one name into the other. Case is ignored.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cell = table[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cell = std::min(
          {table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        cell = std::min(cell, table[i - 2][j - 2] + 1);
      }
    }
  }
  return table.back().back();
}

}  // namespace

const std::string* nearest(std::string_view name, std::span<const std::string> known) {
  constexpr std::size_t kLongestCompared = 64;
  const std::string* best = nullptr;
  std::size_t least = kLongestCompared;
  for (const std::string& candidate : known) {
    const std::size_t longer = std::max(name.size(), candidate.size());
    if (longer > kLongestCompared) continue;
    const std::size_t distance = edit_distance(name, candidate);
    const bool extends = std::min(name.size(), candidate.size()) >= 3 &&
                         (name.starts_with(candidate) || candidate.starts_with(name));
    const bool is_near = distance < longer && distance <= std::max<std::size_t>(1, longer / 3);
    if ((is_near || extends) && distance < least) {
      best = &candidate;
      least = distance;
    }
  }
  return best;
}

std::string printable(std::string_view text, std::size_t width) {
  constexpr std::size_t kLongestCharacter = 4;
  const std::string valid =
      Value::string(text.substr(0, (width + 1) * kLongestCharacter)).as_string();
  std::string shown;
  std::size_t characters = 0;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    if (starts_code_point(valid[i]) && ++characters > width) return shown + "...";
    const bool is_c1_control = byte == 0xc2 && static_cast<unsigned char>(valid[i + 1]) < 0xa0;
    if (is_c1_control || byte < 0x20 || byte == 0x7f) {
      shown +=
          fmt::format("\\u{:04x}", is_c1_control ? static_cast<unsigned char>(valid[++i]) : byte);
    } else {
      shown += valid[i];
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  constexpr std::size_t kLongest = 2000;
  std::istringstream stream(std::string(text.substr(0, kLongest)));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(printable(line, kLongest));
  return fmt::format("{}{}", fmt::join(lines, "\n"), text.size() > kLongest ? "..." : "");
}

std::vector<std::string_view> code_points(std::string_view text) {
  std::vector<std::string_view> points;
  for (std::size_t start = 0, end = 1; end <= text.size(); ++end) {
    if (end < text.size() && !starts_code_point(text[end])) continue;
    points.push_back(text.substr(start, end - start));
    start = end;
  }
  return points;
}

std::size_t width_of(std::string_view text) {
  // Padding is the only measure of width that fmt offers.
  return text.size() - (fmt::formatted_size("{:{}}", text, text.size()) - text.size());
}

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  if (many.empty()) return fmt::format("{} {}s", fmt::group_digits(count), one);
  return fmt::format("{} {}", fmt::group_digits(count), many);
}

InputError unknown(std::string_view what, std::string_view name,
                   std::span<const std::string> known) {
  constexpr std::size_t kMostListed = 16;
  std::string message = fmt::format("unknown {} {}", what, in_quotes(name));
  if (const std::string* near = nearest(name, known)) {
    return InputError(fmt::format("{}; did you mean {}?", message, in_quotes(*near)));
  }
  for (std::size_t i = 0; i < std::min(known.size(), kMostListed); ++i) {
    message += (i == 0 ? "; expected one of " : ", ") + printable(known[i], 40);
  }
  return InputError(known.size() > kMostListed ? message + ", ..." : message);
}

}  // namespace joinery::checker
