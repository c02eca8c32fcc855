// Builds a sequence all at once: cuts the fragments at every anchor, links the spans into Fugue's
// tree, and walks that.

#include "crdt/document/sequence.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

namespace joinery::detail {
namespace {

using SpanNumber = Spans::Number;

// A fragment that is anchored elsewhere than to the end of the one before it.
struct Graft {
  Graft() = default;
  Graft(Anchor to, std::size_t index) : side((to.id * 2) + (to.is_left ? 0 : 1)), fragment(index) {}

  [[nodiscard]] Id anchor() const { return side / 2; }
  [[nodiscard]] Id cut() const { return (side + 1) / 2; }  // Where a span must begin.

  std::uint64_t side = ~Id{1};  // Twice the anchor, plus 1 on its right. At first, past every id.
  std::size_t fragment = 0;
};

// A radix sort, over only the digits that vary. It takes a quarter of the time of Boost's.
void sort_by_side(std::vector<Graft>& grafts) {
  constexpr unsigned kDigitBits = 10;
  constexpr std::uint64_t kDigit = (1U << kDigitBits) - 1;
  std::uint64_t varying = 0;
  for (const Graft& graft : grafts) varying |= graft.side ^ grafts.front().side;
  std::vector<Graft> sorted(grafts.size());
  for (unsigned shift = 0; shift < 64; shift += kDigitBits) {
    if (((varying >> shift) & kDigit) == 0) continue;
    std::array<std::uint32_t, kDigit + 1> places{};
    for (const Graft& graft : grafts) ++places[(graft.side >> shift) & kDigit];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Graft& graft : grafts) sorted[places[(graft.side >> shift) & kDigit]++] = graft;
    grafts.swap(sorted);
  }
}

// In order of side, and then one that lies past every id.
std::vector<Graft> grafts_of(const Section& section) {
  std::vector<Graft> grafts;
  grafts.reserve(section.fragments.size());
  Id last = 0;
  for (std::size_t index = 0; const Fragment& fragment : section.fragments) {
    if (fragment.anchor.id != 0 && fragment.anchor != Anchor{last})
      grafts.emplace_back(fragment.anchor, index);
    last = fragment.id + fragment.length - 1;
    ++index;
  }
  sort_by_side(grafts);
  grafts.emplace_back();
  return grafts;
}

class FugueTree {
 public:
  FugueTree(const Section& section, const Translation& translate) : translate_(translate) {
    cut(section, grafts_of(section));
    link();
  }

  /// The spans that reach the start of the sequence, in order.
  [[nodiscard]] std::vector<SpanNumber> walk() const;

  std::vector<Span> spans;  // In order of id.
  std::vector<Weight> weights;

 private:
  static constexpr SpanNumber kNone = Spans::kNone;
  static constexpr SpanNumber kStart = kNone - 1;

  struct Links {
    SpanNumber parent = kNone;
    SpanNumber left = kNone;  // The first child on each side.
    SpanNumber right = kNone;
    SpanNumber sibling = kNone;
  };

  void cut(const Section& section, const std::vector<Graft>& grafts);
  void add(Id id, Anchor anchor, const Extent& extent, std::size_t offset);
  void link();

  const Translation& translate_;
  std::vector<Links> links_;
  SpanNumber first_ = kNone;  // Child of the start.
};

// Makes the spans, and finds each one's parent.
void FugueTree::cut(const Section& section, const std::vector<Graft>& grafts) {
  std::vector<SpanNumber> firsts;  // By fragment.
  firsts.reserve(section.fragments.size());
  std::vector<SpanNumber> parents(grafts.size(), kNone);
  spans.reserve(section.fragments.size() + grafts.size());
  weights.reserve(spans.capacity());
  links_.reserve(spans.capacity());
  std::size_t next = 0;
  for (const Fragment& fragment : section.fragments) {
    firsts.push_back(static_cast<SpanNumber>(spans.size()));
    std::string_view content = section.content_of(fragment);
    Anchor anchor = fragment.anchor;
    for (Id id = fragment.id, end = id + fragment.length; id < end; anchor = {.id = id - 1}) {
      const auto number = static_cast<SpanNumber>(spans.size());
      for (; grafts[next].cut() <= id; ++next)
        parents[next] = grafts[next].anchor() == id ? number : kNone;
      const Id stop =
          std::min({end, grafts[next].cut(), content.empty() ? end : id + Span::kMaxLength});
      for (; grafts[next].anchor() < stop; ++next) parents[next] = number;

      const Extent extent =
          content.empty() ? Extent{stop - id} : first_of(content, end - id, stop - id);
      add(id, anchor, extent, fragment.offset + fragment.bytes - content.size());
      content.remove_prefix(extent.bytes);
      id = stop;
    }
  }
  for (std::size_t graft = 0; graft + 1 < grafts.size(); ++graft) {
    links_[firsts[grafts[graft].fragment]].parent = parents[graft];
  }
}

// Its parent is the span before it, unless it is a graft.
inline void FugueTree::add(Id id, Anchor anchor, const Extent& extent, std::size_t offset) {
  links_.emplace_back().parent =
      anchor.id == 0 ? kStart : static_cast<SpanNumber>(spans.size() - 1);
  Span& span = spans.emplace_back();
  span.id = translate_(id);
  span.anchor_id = translate_(anchor.id);
  span.is_left = anchor.is_left;
  span.is_visible = extent.bytes != 0;
  span.is_placed = true;
  span.offset = static_cast<std::uint32_t>(offset);
  span.resize(extent);
  weights.emplace_back(span.extent());
}

// From the last, so that each list of siblings ends up in order.
void FugueTree::link() {
  for (auto number = static_cast<SpanNumber>(spans.size()); number-- > 0;) {
    const SpanNumber parent = links_[number].parent;
    if (parent == kNone) continue;
    const bool is_left = spans[number].is_left;
    SpanNumber* first = &first_;
    if (parent != kStart) {
      first = is_left ? &links_[parent].left : &links_[parent].right;
      (is_left ? spans[parent].has_left_child : spans[parent].has_right_child) = true;
    }
    const SpanNumber next = links_[number].sibling = std::exchange(*first, number);
    if (next != kNone) spans[is_left ? next : number].has_outer_sibling = true;
  }
}

std::vector<SpanNumber> FugueTree::walk() const {
  constexpr SpanNumber kLeftIsDone = SpanNumber{1} << 31U;
  std::vector<SpanNumber> order;
  order.reserve(spans.size());
  // Subtrees to come, and spans whose left children are being walked.
  std::vector<SpanNumber> stack;
  for (SpanNumber next = first_; next != kNone || !stack.empty();) {
    if (next == kNone) {
      next = stack.back();
      stack.pop_back();
    }
    const SpanNumber number = next & ~kLeftIsDone;
    const Links& links = links_[number];
    if (next == number && links.sibling != kNone) stack.push_back(links.sibling);
    if (next == number && links.left != kNone) {
      stack.push_back(number | kLeftIsDone);
      next = links.left;
    } else {
      order.push_back(number);
      next = links.right;
    }
  }
  return order;
}

}  // namespace

Sequence::Sequence(const Replicas& replicas, const Section& section, const Translation& translate)
    : replicas_(replicas), content_(section.content) {
  FugueTree tree(section, translate);
  std::vector<Number> order = tree.walk();
  if (order.size() < tree.spans.size()) {
    for (Span& span : tree.spans) span.is_placed = false;
    for (const Number number : order) tree.spans[number].is_placed = true;
    for (Number number = 0; Span & span : tree.spans) {
      if (!span.is_placed) {
        span.has_left_child = span.has_right_child = span.has_outer_sibling = false;
        waiting_.emplace(span.anchor_id, number);
      }
      ++number;
    }
  }
  order_ = RankTree(std::move(order), tree.weights);
  spans_ = Spans(std::move(tree.spans));
}

}  // namespace joinery::detail
