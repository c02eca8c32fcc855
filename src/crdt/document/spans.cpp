#include "crdt/document/spans.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace joinery::detail {

Spans::Spans(std::vector<Span> spans) : spans_(std::move(spans)) {
  for (std::size_t first = 0; first < size(); first += kPageSize / 2) {
    Page& page = pages_.emplace_back(std::min(kPageSize / 2, size() - first));
    std::iota(page.begin(), page.end(), static_cast<Number>(first));
  }
}

// The first page that reaches the id, or else the last. Recent ids are the likeliest.
std::size_t Spans::page_of(Id id) const {
  if (spans_[pages_.back().front()].id <= id) return pages_.size() - 1;
  const auto is_before = [&](const Page& page) { return spans_[page.back()].last() < id; };
  return static_cast<std::size_t>(
      std::partition_point(pages_.begin(), pages_.end() - 1, is_before) - pages_.begin());
}

Spans::Page::const_iterator Spans::place_in(const Page& page, Id id) const {
  if (spans_[page.back()].last() < id) return page.end();
  if (spans_[page.back()].id <= id) return page.end() - 1;
  return std::ranges::partition_point(page,
                                      [&](Number number) { return spans_[number].last() < id; });
}

Spans::Number Spans::from(Id id) const {
  if (pages_.empty()) return kNone;
  const Page& page = pages_[page_of(id)];
  const auto place = place_in(page, id);
  return place == page.end() ? kNone : *place;
}

Spans::Number Spans::add(const Span& span) {
  if (size() >= kNone / 4) throw std::length_error("a text or list cannot have 2^30 fragments");
  const auto number = static_cast<Number>(size());
  if (size() == spans_.capacity())
    spans_.reserve(size() + (size() / 4) + 1);  // Doubling wastes more.
  spans_.push_back(span);
  if (pages_.empty()) {
    pages_.push_back({number});
    return number;
  }
  const auto page = pages_.begin() + static_cast<std::ptrdiff_t>(page_of(span.id));
  page->insert(place_in(*page, span.id), number);
  if (page->size() == kPageSize) {
    Page upper;
    upper.reserve(kPageSize);
    upper.assign(page->begin() + (kPageSize / 2), page->end());
    page->resize(kPageSize / 2);
    pages_.insert(page + 1, std::move(upper));
  }
  return number;
}

}  // namespace joinery::detail
