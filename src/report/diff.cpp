#include "report/diff.hpp"

#include "check/message.hpp"
#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

namespace joinery::report {
namespace {

using Tokens = std::vector<std::string_view>;

constexpr std::size_t kLongestWhole = 120;  // In code points, as are the next two.
constexpr std::size_t kContext = 24;
constexpr std::size_t kLongestChange = 200;
constexpr std::size_t kMostChanges = 40;
constexpr std::size_t kMostCompared = 1000;  // Tokens, between the common beginning and end.

// A string differs by characters, as a text does. Anything else differs by words and punctuation.
Tokens tokens_of(const checker::Value& value) {
  Tokens tokens;
  const auto is_of_a_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  for (const std::string_view point : checker::code_points(value.text())) {
    if (!value.is_string() && !tokens.empty() && is_of_a_word(point[0]) &&
        is_of_a_word(tokens.back().back())) {
      tokens.back() = {tokens.back().data(), tokens.back().size() + 1};
    } else {
      tokens.push_back(point);
    }
  }
  return tokens;
}

// A run of a value's tokens. An empty one that is not shared is where the other value has more.
struct Stretch {
  std::string text;
  bool is_shared = false;
};

void append(std::vector<Stretch>& stretches, std::span<const std::string_view> tokens,
            bool is_shared) {
  if (stretches.empty() || stretches.back().is_shared != is_shared)
    stretches.push_back({.is_shared = is_shared});
  for (const std::string_view token : tokens) stretches.back().text += token;
}

// By a longest common subsequence, unless the two have so little in common that they are easier to
// read unmixed.
void append_aligned(std::vector<Stretch>& stretches, std::span<const std::string_view> ours,
                    std::span<const std::string_view> theirs) {
  const std::size_t rows = ours.size() > kMostCompared ? 0 : ours.size();
  const std::size_t columns = theirs.size() > kMostCompared ? 0 : theirs.size();
  std::vector common(rows + 1, std::vector<std::size_t>(columns + 1));  // From these two places on.
  for (std::size_t i = rows; i-- > 0;) {
    for (std::size_t j = columns; j-- > 0;) {
      common[i][j] = ours[i] == theirs[j] ? common[i + 1][j + 1] + 1
                                          : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::size_t i = 0;
  std::size_t j = 0;
  while (2 * common[0][0] >= std::min(rows, columns) && i < rows && j < columns) {
    const bool is_shared = ours[i] == theirs[j];
    const bool takes_ours = is_shared || common[i + 1][j] >= common[i][j + 1];
    append(stretches, ours.subspan(i, takes_ours ? 1 : 0), is_shared);
    i += takes_ours ? 1 : 0;
    j += is_shared || !takes_ours ? 1 : 0;
  }
  if (i < ours.size() || j < theirs.size()) append(stretches, ours.subspan(i), false);
}

std::vector<Stretch> stretches_of(std::span<const std::string_view> ours,
                                  std::span<const std::string_view> theirs) {
  const auto head =
      static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
  std::size_t tail = 0;
  while (head + tail < std::min(ours.size(), theirs.size()) &&
         ours[ours.size() - tail - 1] == theirs[theirs.size() - tail - 1])
    ++tail;
  std::vector<Stretch> stretches;
  append(stretches, ours.first(head), true);
  append_aligned(stretches, ours.subspan(head, ours.size() - head - tail),
                 theirs.subspan(head, theirs.size() - head - tail));
  append(stretches, ours.last(tail), true);
  return stretches;
}

// With at most so many code points of its beginning, and of its end.
std::string shortened(std::string_view text, std::size_t head, std::size_t tail) {
  const Tokens points = checker::code_points(text);
  if (points.size() <= head + tail + kContext) return escaped(text);
  const auto offset = [&](std::size_t point) {
    return point == points.size() ? text.size()
                                  : static_cast<std::size_t>(points[point].data() - text.data());
  };
  return fmt::format(R"({}<span class="cut">…</span>{})", escaped(text.substr(0, offset(head))),
                     escaped(text.substr(offset(points.size() - tail))));
}

}  // namespace

std::string diff_html(const checker::Value& value, const checker::Value& other,
                      std::string_view tag) {
  const bool is_long = checker::code_points(value.text()).size() > kLongestWhole;
  std::string html;
  std::size_t changes = 0;
  for (const auto& [text, is_shared] : stretches_of(tokens_of(value), tokens_of(other))) {
    if (is_shared) {
      html += is_long ? shortened(text, kContext, kContext) : escaped(text);
    } else if (++changes > kMostChanges) {
      return html + R"(<span class="cut">…</span>)";
    } else {
      html += fmt::format("<{0}>{1}</{0}>", tag, shortened(text, kLongestChange / 2, kContext));
    }
  }
  return html;
}

}  // namespace joinery::report
