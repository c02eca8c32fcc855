#include <joinery/text.hpp>

#include "crdt/document/edit.hpp"

#include <algorithm>
#include <stdexcept>

namespace joinery {

std::string Codec<Cursor>::encode(const Cursor& cursor) {
  return Codec<bool>::encode(cursor.is_after) + Codec<ItemId>::encode(cursor.character);
}

Cursor Codec<Cursor>::decode(std::string_view bytes) {
  const bool is_after = Codec<bool>::decode(bytes.substr(0, 1));
  return {.character = Codec<ItemId>::decode(bytes.substr(1)), .is_after = is_after};
}

namespace detail {
namespace {

// A merge is never refused, so concurrent inserts have room to go past this.
constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30U;

Extent extent_of(const Node& node) { return node.text ? node.text->extent() : Extent(); }

}  // namespace

Extent text_extent(View text) { return extent_of(text.node); }

Extent text_extent(View text, Unit unit, std::size_t offset) {
  check_range(offset, 0, extent_of(text.node).*unit);
  const Extent before = offset == 0 ? Extent() : text.node.text->extent(unit, offset);
  if (before.*unit != offset) {
    throw std::invalid_argument("offset " + std::to_string(offset) + " is inside a code point");
  }
  return before;
}

std::string text_between(View text, std::size_t index, std::size_t count) {
  const Extent whole = extent_of(text.node);
  check_range(index, 0, whole.code_points);
  count = std::min(count, whole.code_points - index);
  std::string found;
  if (count == 0) return found;
  found.reserve(count == whole.code_points ? whole.bytes : count);
  text.node.text->for_each_visible(index, count,
                                   [&](Run, std::string_view part) { found += part; });
  return found;
}

Cursor text_cursor(View text, std::size_t index, bool is_after) {
  const std::size_t size = extent_of(text.node).code_points;
  check_range(index, 0, size);
  if (index == (is_after ? 0 : size)) return {.is_after = is_after};
  const Id character = text.node.text->id_at(is_after ? index - 1 : index);
  return {.character = text.state.replicas.item_id(character), .is_after = is_after};
}

std::optional<std::size_t> text_index(View text, const Cursor& cursor) {
  const std::optional<Id> character = text.state.replicas.find(cursor.character);
  if (character == 0) return cursor.is_after ? 0 : extent_of(text.node).code_points;
  if (!character || !text.node.text) return std::nullopt;
  return text.node.text->index_of(*character, cursor.is_after);
}

void splice_text(const LocalUpdate& update, const ReplicaId& self, std::size_t index,
                 std::size_t count, std::string_view inserted) {
  const std::optional<std::size_t> length = count_code_points(inserted);
  if (!length) throw std::invalid_argument("the text to insert is not valid UTF-8");
  Edit edit(update, self);
  Sequence* text = edit.node().text.get();
  const Extent whole = extent_of(edit.node());
  check_range(index, count, whole.code_points);
  if (count == 0 && inserted.empty()) {
    edit.abandon();
    return;
  }
  if (!inserted.empty() && whole.bytes + inserted.size() > kMaxTextBytes) {
    throw std::length_error("a text cannot grow past 1 GiB");
  }
  if (count > 0) {
    text->for_each_visible(
        index, count, [&](Run ids, std::string_view content) { edit.erase_text(ids, content); });
  }
  if (!inserted.empty()) {
    edit.insert_text(text == nullptr ? Anchor() : text->anchor_at(index), inserted, *length);
  }
  edit.commit();
}

}  // namespace detail
}  // namespace joinery
