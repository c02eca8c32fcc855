#pragma once

#include "crdt/document/spans.hpp"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace joinery::detail {

/// The characters of a text, or the placements under one parent, in Fugue's order: see `Anchor`. A
/// deleted one stays, hidden, since others may be anchored to it. Placements have no content.
///
/// Anything may arrive in any order. A character waits for its anchor, and a delete for its
/// character.
class Sequence {
 public:
  /// Hears of each change to what is visible. It may be empty.
  using Observer = std::function<void(const Extent& start, const Extent& erased, std::string_view)>;

  explicit Sequence(const Replicas& replicas) : replicas_(replicas) {}

  /// Gives the same as adding each fragment, several times faster. They must be in order of id, and
  /// the translation must keep that order.
  Sequence(const Replicas& replicas, const Section& section, const Translation& translate);

  [[nodiscard]] Extent extent() const { return order_.total(); }

  /// Of what lies before an offset. It is more than that if the offset is inside a code point.
  [[nodiscard]] Extent extent(Unit unit, std::size_t offset) const;

  /// Of a placed id, or where it was. With `is_after`, past it if it is visible.
  [[nodiscard]] std::optional<std::size_t> index_of(Id id, bool is_after = false) const;
  [[nodiscard]] Id id_at(std::size_t index) const;

  /// For an insert at that index, or directly before a placed id.
  [[nodiscard]] Anchor anchor_at(std::size_t index);
  [[nodiscard]] Anchor anchor_before(Id id) const;

  /// Calls `visit(ids, content)` for what is visible in that range, which must lie in the sequence.
  template <class Visit>
  void for_each_visible(std::size_t index, std::size_t count, Visit visit) const;

  /// Likewise for these ids, wherever they now lie. Hidden ones have no content.
  void for_each_part(Run ids, const std::function<void(Run, std::string_view)>& visit) const;

  /// Calls `visit(span, content)` in order of id, for placed spans and waiting ones.
  template <class Visit>
  void for_each_span(Visit visit) const {
    spans_.for_each([&](Number number) { visit(spans_[number], content_of(spans_[number])); });
  }

  /// Ids that were deleted before they arrived.
  [[nodiscard]] const CounterSet& deleted_early() const { return deleted_early_; }

  /// The ids must be new.
  void add(Run ids, Anchor anchor, bool is_visible, std::string_view content,
           const Observer& observer = {});

  /// Returns whether any of it was news.
  bool hide(Run ids, const Observer& observer = {});

  /// For a hidden placement.
  void show(Id id);

 private:
  using Number = Spans::Number;
  static constexpr Number kNone = Spans::kNone;

  [[nodiscard]] std::string_view content_of(const Span& span) const {
    return {content_.data() + span.offset, span.bytes};
  }
  [[nodiscard]] Extent start_of(const Span& span, std::size_t count) const {
    if (span.bytes == 0) return {.code_points = count};
    return first_of(content_of(span), span.length, count);
  }
  [[nodiscard]] std::string_view part_of(const Span& span, std::size_t skip,
                                         std::size_t count) const;
  [[nodiscard]] Number find(Id id) const;

  void add_span(Span span, std::string_view content, const Observer& observer);
  bool extend(Number number, const Span& span);
  void place_waiting(Run ids, const Observer& observer);
  void place(Number number, const Observer& observer);
  Number pass_inner_siblings(Number number, Number parent);

  Number split(Number number, std::size_t count);
  Number isolate(Number number, Run ids);
  void hide_visible(Number number, Run ids, const Observer& observer);
  bool give_to_neighbour(Number number, Run ids);
  void resize(Number number, const Extent& extent);
  void drop_deleted_content();

  const Replicas& replicas_;
  Spans spans_;
  RankTree order_;  // Of the placed spans.
  std::string content_;
  std::size_t deleted_bytes_ = 0;      // Of `content_`.
  std::multimap<Id, Number> waiting_;  // By anchor.
  CounterSet deleted_early_;
  Number latest_ = kNone;  // Where the next edit is likely to be.
};

template <class Visit>
void Sequence::for_each_visible(std::size_t index, std::size_t count, Visit visit) const {
  if (count == 0) return;
  const RankTree::Found found = order_.find<&Extent::code_points>(index);
  std::size_t skip = index - found.before.code_points;
  for (Number number = found.entry;; number = order_.next_with_weight(number), skip = 0) {
    const Span& span = spans_[number];
    const std::size_t taken = std::min(count, span.length - skip);
    visit(run_of(span.id + skip, taken),
          taken == span.length ? content_of(span) : part_of(span, skip, taken));
    count -= taken;
    if (count == 0) return;
  }
}

}  // namespace joinery::detail
