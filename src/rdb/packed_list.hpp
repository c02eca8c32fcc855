#pragma once

#include "rdb/input.hpp"

namespace joinery::rdb {

/// Reads one of the three forms in which Redis packs a short list into a string.
class PackedList {
 public:
  enum class Form : std::uint8_t { listpack, ziplist, intset };

  /// Takes the input's next string.
  PackedList(Input& input, Form form);
  PackedList(const PackedList&) = delete;
  PackedList& operator=(const PackedList&) = delete;

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// An integer comes as its digits.
  std::string next();
  std::int64_t next_integer();

 private:
  std::string_view take(std::uint64_t size);
  unsigned take_byte() { return static_cast<unsigned char>(take(1)[0]); }
  std::string take_integer(std::size_t size);
  std::string next_of_listpack();
  std::string next_of_ziplist();

  const Input& input_;
  Form form_;
  std::string bytes_;
  std::string_view rest_ = bytes_;
  std::size_t integer_size_ = 0;  // In an intset.
};

/// Each entry of a listpack ends with its own size, in this many bytes.
constexpr std::size_t trailer_size(std::size_t entry_size) {
  if (entry_size < 128) return 1;
  std::size_t size = 2;
  while (size < 5 && entry_size >= (std::size_t{1} << (7 * size)) - 1) ++size;
  return size;
}

}  // namespace joinery::rdb
