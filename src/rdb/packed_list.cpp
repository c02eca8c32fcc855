#include "rdb/packed_list.hpp"

#include <charconv>

namespace joinery::rdb {
namespace {

constexpr const char* kInvalidList = "the packed list before this is invalid";

}  // namespace

PackedList::PackedList(Input& input, Form form)
    : input_(input), form_(form), bytes_(input.string()) {
  const std::uint64_t first = little_endian(take(4));
  if (form == Form::intset) {
    integer_size_ = first;
    const std::uint64_t count = little_endian(take(4));
    input.require((first == 2 || first == 4 || first == 8) && count * first == rest_.size(),
                  kInvalidList);
    return;
  }
  take(form == Form::ziplist ? 6 : 2);
  input.require(first == bytes_.size() && rest_.ends_with('\xFF'), kInvalidList);
  rest_.remove_suffix(1);
}

std::string_view PackedList::take(std::uint64_t size) {
  input_.require(size <= rest_.size(), kInvalidList);
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::string PackedList::take_integer(std::size_t size) {
  return std::to_string(sign_extended(little_endian(take(size)), 8 * size));
}

std::string PackedList::next() {
  if (form_ == Form::intset) return take_integer(integer_size_);
  if (form_ == Form::ziplist) return next_of_ziplist();
  const std::size_t before = rest_.size();
  std::string entry = next_of_listpack();
  take(trailer_size(before - rest_.size()));
  return entry;
}

std::int64_t PackedList::next_integer() {
  const std::string text = next();
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  input_.require(error == std::errc() && end == text.data() + text.size(), kInvalidList);
  return number;
}

std::string PackedList::next_of_listpack() {
  const unsigned first = take_byte();
  if (first < 0x80) return std::to_string(first);
  if (first < 0xC0) return std::string(take(first - 0x80));
  if (first < 0xE0) return std::to_string(sign_extended((first << 8U) | take_byte(), 13));
  if (first < 0xF0) return std::string(take(((first - 0xE0) << 8U) | take_byte()));
  if (first == 0xF0) return std::string(take(little_endian(take(4))));
  input_.require(first <= 0xF4, kInvalidList);
  return take_integer(first == 0xF4 ? 8 : first - 0xEF);
}

std::string PackedList::next_of_ziplist() {
  if (take_byte() == 0xFE) take(4);  // The size of the entry before.
  const unsigned first = take_byte();
  if (first < 0x40) return std::string(take(first));
  if (first < 0x80) return std::string(take(((first - 0x40) << 8U) | take_byte()));
  if (first < 0xC0) return std::string(take(big_endian(take(4))));
  if (first > 0xF0 && first < 0xFE) return std::to_string(first - 0xF1);
  for (const auto& [code, size] :
       {std::pair{0xFEU, 1U}, {0xC0U, 2U}, {0xF0U, 3U}, {0xD0U, 4U}, {0xE0U, 8U}}) {
    if (first == code) return take_integer(size);
  }
  input_.refuse(kInvalidList);
}

}  // namespace joinery::rdb
