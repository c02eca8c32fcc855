#pragma once

#include <joinery/detail/document_base.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace joinery {

/// A place in a text that stays with its character, at every replica. It has a `Codec`.
struct Cursor {
  ItemId character;       ///< If empty, the cursor stays at the end of the text, or the start.
  bool is_after = false;  ///< Whether it lies after that character, or before it.

  friend bool operator==(const Cursor&, const Cursor&) = default;
};

template <>
struct Codec<Cursor> {
  static std::string encode(const Cursor& cursor);
  static Cursor decode(std::string_view bytes);
};

namespace detail {

Extent text_extent(View text);
Extent text_extent(View text, std::size_t Extent::* unit, std::size_t offset);
std::string text_between(View text, std::size_t index, std::size_t count);
Cursor text_cursor(View text, std::size_t index, bool is_after);
std::optional<std::size_t> text_index(View text, const Cursor& cursor);
void splice_text(const LocalUpdate& update, const ReplicaId& self, std::size_t index,
                 std::size_t count, std::string_view inserted);

template <class Base>
class TextOver : public Base {
 public:
  using typename Base::Delta;

  [[nodiscard]] std::size_t size() const { return extent().code_points; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::string str() const { return substr(0); }

  /// Up to `count` code points.
  [[nodiscard]] std::string substr(std::size_t index, std::size_t count = std::string::npos) const {
    return text_between(this->view(), index, count);
  }

  /// The length of the whole text, or of what lies before an index.
  [[nodiscard]] Extent extent() const { return text_extent(this->view()); }
  [[nodiscard]] Extent extent(std::size_t index) const {
    return text_extent(this->view(), &Extent::code_points, index);
  }

  /// These throw `std::invalid_argument` for an offset inside a code point.
  [[nodiscard]] std::size_t index_at_byte(std::size_t offset) const {
    return text_extent(this->view(), &Extent::bytes, offset).code_points;
  }
  [[nodiscard]] std::size_t index_at_utf16(std::size_t offset) const {
    return text_extent(this->view(), &Extent::utf16, offset).code_points;
  }

  /// Stays with the character that is now after the index.
  [[nodiscard]] Cursor cursor(std::size_t index) const {
    return text_cursor(this->view(), index, false);
  }

  /// Stays with the character that is now before the index, as the end of a selection should.
  [[nodiscard]] Cursor trailing_cursor(std::size_t index) const {
    return text_cursor(this->view(), index, true);
  }

  /// If its character was deleted, where that was. Nothing if it has not arrived here.
  [[nodiscard]] std::optional<std::size_t> index_of(const Cursor& cursor) const {
    return text_index(this->view(), cursor);
  }

  /// Each of these returns the delta.
  Delta insert(const ReplicaId& self, std::size_t index, std::string_view text) {
    return replace(self, index, 0, text);
  }
  Delta erase(std::size_t index, std::size_t count = 1) { return replace({}, index, count, ""); }
  Delta replace(const ReplicaId& self, std::size_t index, std::size_t count,
                std::string_view text) {
    return this->update(splice_text, self, index, count, text);
  }
};

}  // namespace detail

/// UTF-8 text, indexed by code point. Nothing conflicts: every insert and every erase takes effect,
/// and passages that are typed concurrently at one place stay whole, one after the other.
///
/// An index out of range throws `std::out_of_range`, and invalid UTF-8 `std::invalid_argument`.
/// Neither changes anything.
///
/// A document type: it nests in the others, and has the members of `detail::DocumentRoot`.
class Text : public detail::TextOver<detail::DocumentRoot<Text>> {};

namespace detail {

template <>
struct Nesting<Text> {
  static constexpr Member kMember{.field = 11, .name = "Text"};
  template <class Root>
  using Handle = TextOver<DocumentPart<Root>>;
  static const Schema& schema() {
    static constexpr Schema kSchema{.kind = Schema::Kind::text};
    return kSchema;
  }
};

}  // namespace detail
}  // namespace joinery
