#pragma once

#include "keyspace/delta.hpp"
#include "keyspace/packing.hpp"

#include <deque>

namespace joinery::keyspace {

/// Keys with their epochs, kept as deletions that have yet to be given their stamp.
class KeyList {
 public:
  /// Each block holds this many.
  KeyList(std::size_t block_size, Level level) : block_size_(block_size), level_(level) {}

  void add(Db db, std::string_view key, std::uint64_t epoch) {
    open_.add(db, key, {}, deletion(epoch, {.time = 1}, level_));
    if (++size_ % block_size_ == 0) close_block();
  }

  [[nodiscard]] Level level() const { return level_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return closed_bytes_ + open_.size(); }

  /// Lists of deltas.
  std::deque<std::string> take_blocks() {
    if (!open_.empty()) close_block();
    return std::move(blocks_);
  }

 private:
  void close_block() { closed_bytes_ += blocks_.emplace_back(open_.take()).size(); }

  std::size_t block_size_;
  Level level_;
  DeltaWriter open_;
  std::deque<std::string> blocks_;
  std::size_t closed_bytes_ = 0;
  std::size_t size_ = 0;
};

}  // namespace joinery::keyspace
