#pragma once

#include "keyspace/delta.hpp"

#include <deque>
#include <optional>

namespace joinery::keyspace {

/// The tombstones in the order in which they appeared, as lists of deltas. Some have since been
/// written over.
class Graveyard {
 public:
  void bury(Db db, std::string_view key, Place place, const State& state) {
    open_.add(db, key, place, state);
    ++open_size_;
    ++size_;
    if (open_.size() >= kListBytes + (2 * key.size())) close_list();
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return closed_bytes_ + open_.size(); }

  /// Stands for all the tombstones so far.
  std::uint64_t mark() {
    if (!open_.empty()) close_list();
    return taken_ + closed_.size();
  }

  /// The number of the oldest list. It is from before any higher mark.
  [[nodiscard]] std::uint64_t oldest() const { return taken_; }

  /// There must be a tombstone.
  std::string take_oldest() {
    if (closed_.empty()) close_list();
    List oldest = std::move(closed_.front());
    closed_.pop_front();
    ++taken_;
    size_ -= oldest.size;
    closed_bytes_ -= oldest.deltas.size();
    return std::move(oldest.deltas);
  }

 private:
  struct List {
    std::string deltas;
    std::size_t size;
  };

  static constexpr std::size_t kListBytes = 16'384;

  void close_list() {
    closed_.push_back({open_.take(), std::exchange(open_size_, 0)});
    closed_bytes_ += closed_.back().deltas.size();
  }

  std::deque<List> closed_;
  std::uint64_t taken_ = 0;
  DeltaWriter open_;
  std::size_t open_size_ = 0;
  std::size_t size_ = 0;
  std::size_t closed_bytes_ = 0;
};

}  // namespace joinery::keyspace
