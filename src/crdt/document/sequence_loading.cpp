// Builds a sequence all at once: cuts the fragments at every anchor, links the spans into Fugue's
// tree, and walks that.

#include "crdt/document/sequence.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <vector>

namespace joinery::detail {
namespace {

using SpanNumber = Spans::Number;

// A fragment that is anchored elsewhere than to the end of the one before it.
struct Graft {
  [[nodiscard]] Id anchor() const { return side / 2; }
  [[nodiscard]] bool is_left() const { return side % 2 == 0; }
  [[nodiscard]] Id cut() const { return (side + 1) / 2; }  // Where a span must begin.

  bool operator<(const Graft& other) const { return side < other.side; }
  std::uint64_t operator>>(unsigned bits) const { return side >> bits; }

  std::uint64_t side;  // Twice the anchor, plus 1 on its right.
  std::size_t fragment;
};

class FugueTree {
 public:
  explicit FugueTree(const Section& section) {
    std::vector<Graft> grafts = grafts_of(section);
    boost::sort::spreadsort::integer_sort(grafts.begin(), grafts.end());
    cut(section, grafts);
    link();
  }

  /// Those that reach the start of the sequence, in order.
  std::vector<SpanNumber> walk();

  std::vector<Span> spans;  // In order of id.

 private:
  static constexpr SpanNumber kNone = Spans::kNone;
  static constexpr SpanNumber kStart = kNone - 1;

  struct Links {
    SpanNumber parent = kNone;
    SpanNumber left = kNone;  // The first child on each side.
    SpanNumber right = kNone;
    SpanNumber sibling = kNone;
  };

  static std::vector<Graft> grafts_of(const Section& section);
  void cut(const Section& section, const std::vector<Graft>& grafts);
  void link();

  std::vector<Links> links_;
  SpanNumber first_ = kNone;  // Child of the start.
};

std::vector<Graft> FugueTree::grafts_of(const Section& section) {
  std::vector<Graft> grafts;
  grafts.reserve(section.fragments.size());
  Id last = 0;
  for (std::size_t index = 0; const Fragment& fragment : section.fragments) {
    const auto [anchor, is_left] = fragment.anchor;
    if (anchor != 0 && (is_left || anchor != last)) {
      grafts.push_back({.side = (anchor * 2) + (is_left ? 0 : 1), .fragment = index});
    }
    last = fragment.id + fragment.length - 1;
    ++index;
  }
  return grafts;
}

// Makes the spans, and finds each one's parent.
void FugueTree::cut(const Section& section, const std::vector<Graft>& grafts) {
  std::vector<SpanNumber> firsts;  // By fragment.
  firsts.reserve(section.fragments.size());
  std::vector<SpanNumber> parents(grafts.size(), kNone);
  spans.reserve(section.fragments.size() + grafts.size());
  links_.reserve(spans.capacity());
  std::size_t next = 0;
  for (const Fragment& fragment : section.fragments) {
    firsts.push_back(static_cast<SpanNumber>(spans.size()));
    std::string_view content(section.content.data() + fragment.offset, fragment.bytes);
    Anchor anchor = fragment.anchor;
    for (Id id = fragment.id, end = id + fragment.length; id < end; anchor = {.id = id - 1}) {
      const auto number = static_cast<SpanNumber>(spans.size());
      for (; next < grafts.size() && grafts[next].cut() <= id; ++next) {
        if (grafts[next].anchor() == id) parents[next] = number;
      }
      Id stop = fragment.bytes == 0 ? end : std::min(end, id + Span::kMaxLength);
      if (next < grafts.size()) stop = std::min(stop, grafts[next].cut());
      for (; next < grafts.size() && grafts[next].anchor() < stop; ++next) parents[next] = number;

      const bool follows = number > 0 && anchor == Anchor{.id = spans.back().last()};
      links_.push_back({.parent = follows ? number - 1 : kNone});
      if (anchor.id == 0) links_.back().parent = kStart;
      Span& span = spans.emplace_back();
      span.id = id;
      span.anchor_id = anchor.id;
      span.is_left = anchor.is_left;
      span.is_visible = fragment.bytes != 0;
      span.offset = static_cast<std::uint32_t>(content.data() - section.content.data());
      span.resize(span.is_visible ? first_of(content, end - id, stop - id) : Extent{stop - id});
      content.remove_prefix(span.bytes);
      id = stop;
    }
  }
  for (std::size_t graft = 0; graft < grafts.size(); ++graft) {
    links_[firsts[grafts[graft].fragment]].parent = parents[graft];
  }
}

// From the last, so that each list of siblings ends up in order.
void FugueTree::link() {
  for (auto number = static_cast<SpanNumber>(spans.size()); number-- > 0;) {
    const SpanNumber parent = links_[number].parent;
    if (parent == kNone) continue;
    SpanNumber* head = &first_;
    if (parent != kStart)
      head = spans[number].is_left ? &links_[parent].left : &links_[parent].right;
    links_[number].sibling = std::exchange(*head, number);
  }
}

std::vector<SpanNumber> FugueTree::walk() {
  std::vector<SpanNumber> order;
  order.reserve(spans.size());
  std::vector<SpanNumber> stack;  // Each waits for its left children to be walked.
  const auto descend = [&](SpanNumber number) {
    for (; number != kNone; number = links_[number].left) stack.push_back(number);
  };
  std::vector<std::pair<std::size_t, SpanNumber>>
      siblings;  // Each is due at that height of the stack.
  descend(first_);
  while (!stack.empty() || !siblings.empty()) {
    if (!siblings.empty() && siblings.back().first == stack.size()) {
      descend(siblings.back().second);
      siblings.pop_back();
    }
    const SpanNumber number = stack.back();
    stack.pop_back();
    order.push_back(number);
    const Links& links = links_[number];
    spans[number].is_placed = true;
    spans[number].has_left_child = links.left != kNone;
    spans[number].has_right_child = links.right != kNone;
    if (links.sibling != kNone) siblings.emplace_back(stack.size(), links.sibling);
    descend(links.right);
  }
  return order;
}

}  // namespace

Sequence::Sequence(const Replicas& replicas, const Section& section, const Translation& translate)
    : replicas_(replicas), content_(section.content) {
  FugueTree tree(section);
  std::vector<Number> order = tree.walk();
  std::vector<Weight> weights;
  weights.reserve(tree.spans.size());
  for (Span& span : tree.spans) {
    span.id = translate(span.id);
    span.anchor_id = translate(span.anchor_id);
    if (!span.is_placed) waiting_.emplace(span.anchor_id, weights.size());
    weights.emplace_back(span.extent());
  }
  order_ = RankTree(std::move(order), weights);
  spans_ = Spans(std::move(tree.spans));
}

}  // namespace joinery::detail
