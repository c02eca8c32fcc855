#pragma once

#include "crdt/document/rank_tree.hpp"
#include "crdt/document/replicas.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace joinery::detail {

/// A fragment as a sequence holds it: cut wherever something lies between two of its characters.
struct Span {
  /// For a visible one. It bounds the scan for a code point.
  static constexpr std::size_t kMaxLength = 1024;

  [[nodiscard]] Id last() const { return id + length - 1; }
  [[nodiscard]] bool holds(Id other) const { return other - id < length; }
  [[nodiscard]] Anchor anchor() const { return {.id = anchor_id, .is_left = is_left}; }
  [[nodiscard]] Extent extent() const { return {is_visible ? length : 0, bytes, utf16}; }

  void resize(const Extent& extent) {
    length = extent.code_points;
    bytes = static_cast<std::uint16_t>(extent.bytes);
    utf16 = static_cast<std::uint16_t>(extent.utf16);
  }

  Id id = 0;
  Id anchor_id = 0;
  std::uint64_t length = 0;
  std::uint32_t offset = 0;  ///< In the sequence's content.
  std::uint16_t bytes = 0;
  std::uint16_t utf16 = 0;
  bool is_left = false;
  bool is_visible = false;
  bool is_placed = false;          ///< Its anchor has arrived, and is placed itself.
  bool has_left_child = false;     ///< Of its first character.
  bool has_right_child = false;    ///< Of its last.
  bool has_outer_sibling = false;  ///< One on the same side, which lies further from their parent.
};

/// Spans that do not overlap. Each has a number for good, and can be found by any of its ids.
class Spans {
 public:
  using Number = RankTree::Entry;
  static constexpr Number kNone = RankTree::kNone;

  Spans() = default;

  /// They are in order of id.
  explicit Spans(std::vector<Span> spans);

  [[nodiscard]] std::size_t size() const { return spans_.size(); }
  Span& operator[](Number number) { return spans_[number]; }
  const Span& operator[](Number number) const { return spans_[number]; }

  /// The first that holds the id or lies past it, or kNone.
  [[nodiscard]] Number from(Id id) const;

  [[nodiscard]] Number find(Id id) const {
    const Number found = from(id);
    return found != kNone && spans_[found].holds(id) ? found : kNone;
  }

  /// Invalidates references to the others.
  Number add(const Span& span);

  /// In order of id.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Page& page : pages_) {
      for (const Number number : page) visit(number);
    }
  }

 private:
  static constexpr std::size_t kPageSize = 256;
  using Page = std::vector<Number>;

  [[nodiscard]] std::size_t page_of(Id id) const;
  [[nodiscard]] Page::const_iterator place_in(const Page& page, Id id) const;

  std::vector<Span> spans_;
  std::vector<Page> pages_;  // All the numbers, in order of id. No page is empty.
};

}  // namespace joinery::detail
