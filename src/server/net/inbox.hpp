#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>

namespace joinery::server {

/// Bytes that have come and are not yet used. It grows only as they come, and shrinks again.
class Inbox {
 public:
  [[nodiscard]] std::string_view bytes() const { return {buffer_.get() + begin_, size()}; }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  void consume(std::size_t count) { begin_ += count; }

  /// Where the next bytes go. It may move those that are here.
  std::span<char> room() {
    if (size() == 0) begin_ = end_ = 0;
    const std::size_t wanted = std::max(kSmallest, 2 * size());
    const bool is_tight = capacity_ - end_ < kSmallest / 2;
    if ((is_tight && capacity_ < wanted) || capacity_ > 8 * wanted) {
      auto moved = std::make_unique_for_overwrite<char[]>(wanted);  // NOLINT(*-c-arrays)
      move_to(moved.get());
      buffer_ = std::move(moved);
      capacity_ = wanted;
    } else if (is_tight) {
      move_to(buffer_.get());
    }
    return {buffer_.get() + end_, std::min(capacity_ - end_, kLargestRead)};
  }

  void fill(std::size_t count) { end_ += count; }

  /// Copies bytes in, which must not be this inbox's own.
  void append(std::string_view more) {
    while (!more.empty()) {
      const std::span<char> space = room();
      const std::size_t count = more.copy(space.data(), space.size());
      fill(count);
      more.remove_prefix(count);
    }
  }

 private:
  static constexpr std::size_t kSmallest = 16'384;
  static constexpr std::size_t kLargestRead = 1'048'576;

  void move_to(char* place) {
    std::ranges::copy(bytes(), place);
    end_ = size();
    begin_ = 0;
  }

  std::unique_ptr<char[]> buffer_;  // NOLINT(*-c-arrays)
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace joinery::server
