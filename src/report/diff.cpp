#include "report/diff.hpp"

#include "check/message.hpp"
#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

namespace joinery::report {
namespace {

using Tokens = std::vector<std::string_view>;

constexpr std::size_t kLongestWhole = 120;  // In code points, as are the next two.
constexpr std::size_t kContext = 24;
constexpr std::size_t kLongestChange = 200;
constexpr std::size_t kTokensOfContext = 6;
constexpr std::size_t kMostTokensShown = 400;
constexpr std::size_t kMostChanges = 40;
constexpr std::size_t kMostCompared = 1000;  // Tokens, between the common beginning and end.
constexpr std::string_view kCut = R"(<span class="cut">…</span>)";

// The strings, numbers, words and punctuation of canonical JSON.
Tokens lexemes_of(std::string_view json) {
  Tokens tokens;
  while (!json.empty()) {
    std::size_t size = 1;
    if (json[0] == '"') {
      while (json[size] != '"') size += json[size] == '\\' ? 2 : 1;
      ++size;
    } else {
      size = std::clamp<std::size_t>(json.find_first_of("[]{},:"), 1, json.size());
    }
    tokens.push_back(json.substr(0, size));
    json.remove_prefix(size);
  }
  return tokens;
}

// A run of a value's tokens. An empty one that is not shared is where the other value has more.
struct Stretch {
  Tokens tokens;
  bool is_shared = false;
};

void append(std::vector<Stretch>& stretches, std::span<const std::string_view> tokens,
            bool is_shared) {
  if (stretches.empty() || stretches.back().is_shared != is_shared)
    stretches.push_back({.is_shared = is_shared});
  std::ranges::copy(tokens, std::back_inserter(stretches.back().tokens));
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

// With at most so many of its first tokens, and of its last, each as `show` gives it.
std::string shortened(std::span<const std::string_view> tokens, std::size_t head, std::size_t tail,
                      std::string (*show)(std::string_view)) {
  const bool is_cut = tokens.size() > head + (2 * tail);
  std::string html;
  for (const std::string_view token : is_cut ? tokens.first(head) : tokens) html += show(token);
  if (!is_cut) return html;
  html += kCut;
  for (const std::string_view token : tokens.last(tail)) html += show(token);
  return html;
}

std::string brief_lexeme(std::string_view text) {
  return shortened(checker::code_points(text), kContext, kContext / 2, escaped);
}

std::string full_lexeme(std::string_view text) {
  return shortened(checker::code_points(text), kLongestChange / 2, kContext, escaped);
}

template <class Show>
std::string html_of(const std::vector<Stretch>& stretches, Show show) {
  std::string html;
  for (const Stretch& stretch :
       std::span(stretches).first(std::min(stretches.size(), 2 * kMostChanges)))
    html += show(stretch);
  return stretches.size() > 2 * kMostChanges ? html.append(kCut) : html;
}

std::string in_tag(std::string_view tag, std::string_view html) {
  return fmt::format("<{0}>{1}</{0}>", tag, html);
}

std::string characters_html(std::string_view ours, std::string_view theirs, std::string_view tag) {
  const Tokens points = checker::code_points(ours);
  const std::size_t context = points.size() > kLongestWhole ? kContext : kLongestWhole;
  return html_of(stretches_of(points, checker::code_points(theirs)), [&](const Stretch& stretch) {
    return stretch.is_shared
               ? shortened(stretch.tokens, context, context, escaped)
               : in_tag(tag, shortened(stretch.tokens, kLongestChange / 2, kContext, escaped));
  });
}

}  // namespace

// Values differ by whole strings and numbers, unless all that differs is in one string.
std::string diff_html(const checker::Value& value, const checker::Value& other,
                      std::string_view tag) {
  const Tokens ours = lexemes_of(value.text());
  const Tokens theirs = lexemes_of(other.text());
  const auto [our_first, their_first] = std::ranges::mismatch(ours, theirs);
  const bool is_in_one_string = ours.size() == theirs.size() && our_first != ours.end() &&
                                our_first->starts_with('"') && their_first->starts_with('"') &&
                                std::equal(our_first + 1, ours.end(), their_first + 1) &&
                                (ours.size() == 1 || our_first->size() > kContext);
  const bool is_long = value.text().size() > kLongestWhole;
  return html_of(stretches_of(ours, theirs), [&](const Stretch& stretch) {
    if (stretch.is_shared) {
      return is_long ? shortened(stretch.tokens, kTokensOfContext, kTokensOfContext, brief_lexeme)
                     : shortened(stretch.tokens, kLongestWhole, 0, escaped);
    }
    if (is_in_one_string) return characters_html(*our_first, *their_first, tag);
    return in_tag(tag, shortened(stretch.tokens, kMostChanges, kTokensOfContext, full_lexeme));
  });
}

std::string value_html(const checker::Value& value) {
  if (value.is_string())
    return shortened(checker::code_points(value.text()), kMostTokensShown, kMostTokensShown,
                     escaped);
  return shortened(lexemes_of(value.text()), kMostTokensShown, kTokensOfContext, full_lexeme);
}

}  // namespace joinery::report
