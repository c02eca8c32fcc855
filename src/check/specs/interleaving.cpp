#include "check/specs/interleaving.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace joinery::checker {
namespace {

using Insert = SequenceHistory::Insert;

struct Passage {
  const Insert* first = nullptr;
  Elements elements;
  std::vector<std::size_t> indexes;  // Of those that the read has, in order.
};

// The longest that begins with the first of these inserts.
Elements typed_from(const SequenceHistory& history, std::span<const Insert> inserts,
                    WriteSet seen) {
  const std::vector<Write>& writes = history.writes();
  const std::size_t start = inserts.front().edit.index;
  Elements elements = inserts.front().edit.inserted;
  std::size_t last = inserts.front().write;
  for (const Insert& insert : inserts.subspan(1)) {
    if (writes[insert.write].origin != writes[last].origin) continue;
    const std::size_t index = insert.edit.index;
    if (!has_write(seen, insert.write) ||
        writes[insert.write].past != (writes[last].past | only_write(last)) || index < start ||
        index > start + elements.size())
      break;
    elements.insert(elements.begin() + static_cast<std::ptrdiff_t>(index - start),
                    insert.edit.inserted.begin(), insert.edit.inserted.end());
    last = insert.write;
  }
  return elements;
}

std::vector<Passage> passages_in(const SequenceHistory& history, const Elements& read,
                                 WriteSet seen) {
  std::unordered_map<Value, std::size_t> indexes;
  for (std::size_t index = 0; index < read.size(); ++index) {
    const SequenceHistory::Fate& fate = *history.fate_of(read[index]);
    if (fate.is_unique() && (fate.moves & seen) == 0) indexes[read[index]] = index;
  }
  std::vector<Passage> passages;
  for (std::span rest(history.inserts()); !rest.empty(); rest = rest.subspan(1)) {
    if (!has_write(seen, rest.front().write)) continue;
    Passage passage{.first = &rest.front(), .elements = typed_from(history, rest, seen)};
    for (const Value& element : passage.elements) {
      if (indexes.contains(element)) passage.indexes.push_back(indexes[element]);
    }
    std::ranges::sort(passage.indexes);
    if (!passage.indexes.empty()) passages.push_back(std::move(passage));
  }
  return passages;
}

}  // namespace

std::string interleaving(const SequenceHistory& history, const Elements& read, WriteSet seen) {
  const std::vector<Passage> passages = passages_in(history, read, seen);
  for (auto later = passages.begin(); later != passages.end(); ++later) {
    for (auto earlier = passages.begin(); earlier != later; ++earlier) {
      const Insert& one = *earlier->first;
      const Insert& other = *later->first;
      const bool are_rivals = !has_write(history.writes()[other.write].past, one.write) &&
                              one.left == other.left && one.right == other.right;
      if (!are_rivals || earlier->indexes.back() < later->indexes.front() ||
          later->indexes.back() < earlier->indexes.front())
        continue;
      return fmt::format(
          "that interleaves {}, typed from {}, with {}, typed concurrently at the same place from "
          "{}",
          shown(read_of(history.form(), earlier->elements)), history.event_of(one.write),
          shown(read_of(history.form(), later->elements)), history.event_of(other.write));
    }
  }
  return "";
}

}  // namespace joinery::checker
