#include "report/diff.hpp"

#include "check/message.hpp"
#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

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

// Which of the tokens are in a longest common subsequence.
std::vector<bool> shared_tokens(const Tokens& ours, const Tokens& theirs) {
  std::size_t start = 0;
  std::size_t rows = ours.size();
  std::size_t columns = theirs.size();
  for (; rows > 0 && columns > 0 && ours[start] == theirs[start]; --rows, --columns) ++start;
  while (rows > 0 && columns > 0 && ours[start + rows - 1] == theirs[start + columns - 1]) {
    --rows;
    --columns;
  }
  std::vector<bool> shared(ours.size(), true);
  std::fill_n(shared.begin() + static_cast<std::ptrdiff_t>(start), rows, false);
  if (rows > kMostCompared || columns > kMostCompared) return shared;

  const auto same = [&](std::size_t i, std::size_t j) {
    return ours[start + i] == theirs[start + j];
  };
  std::vector common(rows + 1, std::vector<int>(columns + 1));  // From these two places on.
  for (std::size_t i = rows; i-- > 0;) {
    for (std::size_t j = columns; j-- > 0;)
      common[i][j] =
          same(i, j) ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
  }
  // Two values that have little in common are easier to read unmixed.
  if (rows > kContext && std::cmp_less(2 * common[0][0], std::min(rows, columns))) return shared;
  for (std::size_t i = 0, j = 0; i < rows && j < columns;) {
    if (same(i, j)) {
      shared[start + i++] = true;
      ++j;
    } else {
      ++(common[i + 1][j] >= common[i][j + 1] ? i : j);
    }
  }
  return shared;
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
  const Tokens tokens = tokens_of(value);
  const std::vector<bool> shared = shared_tokens(tokens, tokens_of(other));
  const bool is_long = checker::code_points(value.text()).size() > kLongestWhole;
  std::string html;
  std::size_t changes = 0;
  for (std::size_t first = 0; first < tokens.size();) {
    if (changes == kMostChanges) return html + R"(<span class="cut">…</span>)";
    std::string stretch;
    const bool is_shared = shared[first];
    for (; first < tokens.size() && shared[first] == is_shared; ++first) stretch += tokens[first];
    if (is_shared) {
      html += is_long ? shortened(stretch, kContext, kContext) : escaped(stretch);
    } else {
      html += fmt::format("<{0}>{1}</{0}>", tag, shortened(stretch, kLongestChange / 2, kContext));
      ++changes;
    }
  }
  return html;
}

}  // namespace joinery::report
