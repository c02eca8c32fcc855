#include "crdt/document/sequence.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

namespace joinery::detail {
namespace {

Anchor left_of(Id id) { return {.id = id, .is_left = true}; }
Anchor right_of(Id id) { return {.id = id}; }

bool continues(const Span& first, const Span& second) {
  return second.id == first.last() + 1 && second.anchor() == right_of(first.last());
}

}  // namespace

Extent Sequence::extent(Unit unit, std::size_t offset) const {
  if (offset == extent().*unit) return extent();
  RankTree::Found found{};
  if (unit == &Extent::code_points) found = order_.find<&Extent::code_points>(offset);
  if (unit == &Extent::bytes) found = order_.find<&Extent::bytes>(offset);
  if (unit == &Extent::utf16) found = order_.find<&Extent::utf16>(offset);
  return found.before + leading(content_of(spans_[found.entry]), offset - found.before.*unit, unit);
}

std::optional<std::size_t> Sequence::index_of(Id id, bool is_after) const {
  const Number number = find(id);
  if (number == kNone || !spans_[number].is_placed) return std::nullopt;
  const Span& span = spans_[number];
  return order_.before(number).code_points +
         (span.is_visible ? id - span.id + (is_after ? 1 : 0) : 0);
}

Id Sequence::id_at(std::size_t index) const {
  const RankTree::Found found = order_.find<&Extent::code_points>(index);
  return spans_[found.entry].id + index - found.before.code_points;
}

// The right child of the character before, unless that has one. Then the left child of the next.
Anchor Sequence::anchor_at(std::size_t index) {
  Number before = kNone;
  if (index > 0) {
    const RankTree::Found found = order_.find<&Extent::code_points>(index - 1);
    before = latest_ = found.entry;
    const Span& span = spans_[before];
    const Id id = span.id + index - 1 - found.before.code_points;
    if (id != span.last()) return left_of(id + 1);
    if (!span.has_right_child) return right_of(id);
  }
  latest_ = order_.next(before);
  return latest_ == kNone ? right_of(0) : left_of(spans_[latest_].id);
}

Anchor Sequence::anchor_before(Id id) const {
  const Number number = find(id);
  if (id != spans_[number].id || !spans_[number].has_left_child) return left_of(id);
  return right_of(spans_[order_.previous(number)].last());
}

void Sequence::for_each_part(Run ids,
                             const std::function<void(Run, std::string_view)>& visit) const {
  for (Number number = spans_.from(ids.first); number != kNone && spans_[number].id <= ids.last;
       number = spans_.from(spans_[number].last() + 1)) {
    const Span& span = spans_[number];
    const Run part{.first = std::max(span.id, ids.first), .last = std::min(span.last(), ids.last)};
    visit(part, part_of(span, part.first - span.id, length_of(part)));
  }
}

std::string_view Sequence::part_of(const Span& span, std::size_t skip, std::size_t count) const {
  const std::size_t start = start_of(span, skip).bytes;
  return content_of(span).substr(start, start_of(span, skip + count).bytes - start);
}

Sequence::Number Sequence::find(Id id) const {
  return latest_ != kNone && spans_[latest_].holds(id) ? latest_ : spans_.find(id);
}

void Sequence::add(Run ids, Anchor anchor, bool is_visible, std::string_view content,
                   const Observer& observer) {
  if (content.size() > std::numeric_limits<std::uint32_t>::max() - content_.size()) {
    throw std::length_error("a text cannot hold 4 GiB or more");
  }
  for (Id id = ids.first; id <= ids.last; anchor = right_of(id - 1)) {
    const std::uint64_t left = ids.last - id + 1;
    const std::uint64_t count = is_visible ? std::min(left, Span::kMaxLength) : left;
    Span span{
        .id = id, .anchor_id = anchor.id, .is_left = anchor.is_left, .is_visible = is_visible};
    span.resize(content.empty() ? Extent{.code_points = count} : first_of(content, left, count));
    add_span(span, content.substr(0, span.bytes), observer);
    content.remove_prefix(span.bytes);
    id += count;
  }
  if (deleted_early_.empty()) return;
  while (const auto deleted = deleted_early_.take(ids)) hide(*deleted, observer);
}

void Sequence::add_span(Span span, std::string_view content, const Observer& observer) {
  span.offset = static_cast<std::uint32_t>(content_.size());
  content_.append(content);
  const Number parent = span.anchor_id == 0 ? kNone : find(span.anchor_id);
  latest_ = parent;
  const bool can_place = span.anchor_id == 0 || (parent != kNone && spans_[parent].is_placed);
  if (parent != kNone && extend(parent, span)) {
    if (can_place && observer && span.is_visible) {
      observer(order_.before(parent) + spans_[parent].extent() - span.extent(), {}, content);
    }
  } else if (const Number number = spans_.add(span); can_place) {
    place(number, observer);
  } else {
    waiting_.emplace(span.anchor_id, number);
    latest_ = number;
  }
  if (can_place && !waiting_.empty()) place_waiting(run_of(span.id, span.length), observer);
}

// Typing makes one span.
bool Sequence::extend(Number number, const Span& span) {
  const Span& before = spans_[number];
  if (!continues(before, span) || before.has_right_child || before.is_visible != span.is_visible) {
    return false;
  }
  const std::size_t length = before.length + span.length;
  if (span.is_visible &&
      (length > Span::kMaxLength || before.offset + before.bytes != span.offset)) {
    return false;
  }
  resize(number,
         {length, std::size_t{before.bytes} + span.bytes, std::size_t{before.utf16} + span.utf16});
  return true;
}

void Sequence::place_waiting(Run ids, const Observer& observer) {
  boost::container::small_vector<Run, 4> placed{ids};
  while (!placed.empty()) {
    const auto next = waiting_.lower_bound(placed.back().first);
    if (next == waiting_.end() || next->first > placed.back().last) {
      placed.pop_back();
      continue;
    }
    const Number number = next->second;
    waiting_.erase(next);
    placed.push_back(run_of(spans_[number].id, spans_[number].length));
    place(number, observer);
  }
}

void Sequence::place(Number number, const Observer& observer) {
  const Span child = spans_[number];
  Number parent = kNone;
  bool has_siblings = child.anchor_id == 0 && order_.next(kNone) != kNone;
  if (child.anchor_id != 0) {
    parent = find(child.anchor_id);
    parent = isolate(parent, child.is_left ? Run{child.anchor_id, spans_[parent].last()}
                                           : Run{spans_[parent].id, child.anchor_id});
    has_siblings = std::exchange(
        child.is_left ? spans_[parent].has_left_child : spans_[parent].has_right_child, true);
  }
  const Number beside = has_siblings ? pass_inner_siblings(number, parent) : parent;
  order_.insert_after(child.is_left ? order_.previous(beside) : beside, number);
  order_.add(number, child.extent());
  spans_[number].is_placed = true;
  latest_ = number;
  if (observer && child.is_visible) observer(order_.before(number), {}, content_of(child));
}

// Goes outwards from the parent, past the subtrees of the siblings that belong nearer to it, and
// returns the last span of those. For a right child, each turn jumps over a left subtree to the
// right child that it hangs from. A left child is the mirror image.
Sequence::Number Sequence::pass_inner_siblings(Number number, Number parent) {
  Span& child = spans_[number];
  Number passed = parent;
  Number outermost = kNone;
  for (std::size_t subtrees_to_come = 1; subtrees_to_come > 0; --subtrees_to_come) {
    Number top = child.is_left ? order_.previous(passed) : order_.next(passed);
    while (spans_[top].is_left != child.is_left) top = find(spans_[top].anchor_id);
    const Span& span = spans_[top];
    if (span.anchor_id == child.anchor_id) {
      child.has_outer_sibling = replicas_.precedes(span.id, child.id) == child.is_left;
      if (child.has_outer_sibling) return passed;
      outermost = top;
    }
    if (child.is_left ? span.has_left_child : span.has_right_child) ++subtrees_to_come;
    if (span.has_outer_sibling) ++subtrees_to_come;
    passed = top;
  }
  spans_[outermost].has_outer_sibling = true;
  return passed;
}

// Keeps the first `count` characters, and returns the span of the rest.
Sequence::Number Sequence::split(Number number, std::size_t count) {
  Span rest = spans_[number];
  const Extent kept = start_of(rest, count);
  rest.resize(Extent{rest.length, rest.bytes, rest.utf16} - kept);
  rest.id += count;
  rest.anchor_id = rest.id - 1;
  rest.is_left = rest.has_left_child = rest.has_outer_sibling = false;
  rest.offset += static_cast<std::uint32_t>(kept.bytes);
  resize(number, kept);
  spans_[number].has_right_child = rest.is_placed;

  const Number added = spans_.add(rest);
  if (rest.is_placed) {
    order_.insert_after(number, added);
    order_.add(added, rest.extent());
  } else {
    waiting_.emplace(rest.anchor_id, added);
  }
  return added;
}

// Returns a span of just these ids, which that one holds.
Sequence::Number Sequence::isolate(Number number, Run ids) {
  if (ids.first > spans_[number].id) number = split(number, ids.first - spans_[number].id);
  if (ids.last < spans_[number].last()) split(number, length_of(ids));
  return number;
}

void Sequence::resize(Number number, const Extent& extent) {
  Span& span = spans_[number];
  const Extent before = span.extent();
  span.resize(extent);
  if (span.is_placed) order_.add(number, span.extent() - before);
}

bool Sequence::hide(Run ids, const Observer& observer) {
  bool is_news = false;
  while (ids.first <= ids.last) {
    const bool is_near = latest_ != kNone && spans_[latest_].holds(ids.first);
    const Number number = is_near ? latest_ : spans_.from(ids.first);
    Run part = ids;
    if (number == kNone || spans_[number].id > ids.first) {
      if (number != kNone) part.last = std::min(ids.last, spans_[number].id - 1);
      is_news |= deleted_early_.insert(part);
    } else {
      part.last = std::min(ids.last, spans_[number].last());
      is_news |= spans_[number].is_visible;
      if (spans_[number].is_visible) hide_visible(number, part, observer);
    }
    ids.first = part.last + 1;
  }
  if (deleted_bytes_ > (content_.size() / 2) + spans_.size() + 4096) drop_deleted_content();
  return is_news;
}

void Sequence::hide_visible(Number number, Run ids, const Observer& observer) {
  const Span span = spans_[number];
  const Extent start = start_of(span, ids.first - span.id);
  const Extent erased = start_of(span, ids.last + 1 - span.id) - start;
  if (observer && span.is_placed) observer(order_.before(number) + start, erased, "");
  deleted_bytes_ += erased.bytes;
  latest_ = number;
  if (span.is_placed && length_of(ids) < span.length && give_to_neighbour(number, ids)) {
    if (ids.first == span.id) spans_[number].offset += static_cast<std::uint32_t>(erased.bytes);
    resize(number, span.extent() - erased);
    return;
  }
  Span& hidden = spans_[number = isolate(number, ids)];
  if (hidden.is_placed) order_.add(number, Extent() - hidden.extent());
  hidden.is_visible = false;
  hidden.bytes = hidden.utf16 = 0;
}

// Backspacing makes one hidden span, and so does deleting forwards. The caller shortens this one.
bool Sequence::give_to_neighbour(Number number, Run ids) {
  Span& span = spans_[number];
  const bool is_start = ids.first == span.id;
  if (!is_start && ids.last != span.last()) return false;
  const Number beside = is_start ? order_.previous(number) : order_.next(number);
  if (beside == kNone || spans_[beside].is_visible) return false;
  Span& hidden = spans_[beside];
  Span& later = is_start ? span : hidden;
  if (!continues(is_start ? hidden : span, later) || later.has_outer_sibling) return false;
  hidden.resize({.code_points = hidden.length + length_of(ids)});
  later.id = is_start ? ids.last + 1 : ids.first;
  later.anchor_id = later.id - 1;
  return true;
}

void Sequence::show(Id id) {
  const Number number = isolate(find(id), run_of(id));
  spans_[number].is_visible = true;
  order_.add(number, spans_[number].extent());
}

void Sequence::drop_deleted_content() {
  std::string kept;
  kept.reserve(content_.size() - deleted_bytes_);
  spans_.for_each([&](Number number) {
    const std::string_view content = content_of(spans_[number]);
    spans_[number].offset = static_cast<std::uint32_t>(kept.size());
    kept.append(content);
  });
  content_ = std::move(kept);
  deleted_bytes_ = 0;
}

}  // namespace joinery::detail
