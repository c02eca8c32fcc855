#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

namespace joinery::checker {

using Id = std::uint32_t;

/// The memory that a flat table or a vector holds, and will hold too while it next grows.
template <class Key, class T, class Hash>
std::size_t bytes_of(const boost::unordered_flat_map<Key, T, Hash>& table) {
  return table.bucket_count() * (sizeof(std::pair<Key, T>) + 1) * 3 / 2;
}
template <class T>
std::size_t bytes_of(const std::vector<T>& items) {
  return items.capacity() * sizeof(T);
}

/// Gives each distinct string a number, counting from 0.
template <class Char>
class Numbering {
 public:
  using View = std::basic_string_view<Char>;

  Id number(View text) {
    if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
    Char* kept = std::pmr::polymorphic_allocator<Char>(&arena_).allocate(text.size());
    std::ranges::copy(text, kept);
    arena_bytes_ += text.size() * sizeof(Char);
    texts_.emplace_back(kept, text.size());
    return numbers_.emplace(texts_.back(), size() - 1).first->second;
  }

  /// Valid for as long as this object is.
  [[nodiscard]] View operator[](Id number) const { return texts_[number]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(texts_.size()); }
  [[nodiscard]] std::size_t bytes() const {
    return arena_bytes_ + bytes_of(texts_) + bytes_of(numbers_);
  }

 private:
  std::pmr::monotonic_buffer_resource arena_;
  std::size_t arena_bytes_ = 0;
  std::vector<View> texts_;
  boost::unordered_flat_map<View, Id, std::hash<View>> numbers_;
};

/// Two numbers as one key.
constexpr std::uint64_t paired(Id first, Id second) {
  return (std::uint64_t{first} << 32U) | second;
}

}  // namespace joinery::checker
