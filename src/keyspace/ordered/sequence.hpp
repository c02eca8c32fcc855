#pragma once

#include "keyspace/ordered/block.hpp"

#include <absl/functional/function_ref.h>
#include <boost/circular_buffer.hpp>

#include <map>
#include <memory>
#include <optional>

namespace joinery::keyspace {

enum class Direction : std::uint8_t { forward, backward };

/// Items in order of name, in blocks. Either end is reached at once, and a name by bisection. A
/// rank takes a step for each block between it and the nearer end.
class Sequence {
 public:
  /// Returns whether to go on. The item's name is valid only meanwhile.
  using Visitor = absl::FunctionRef<bool(const Item&)>;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] std::size_t footprint() const {
    return sizeof(Sequence) + (blocks_.capacity() * sizeof(void*)) + block_bytes_;
  }

  [[nodiscard]] std::optional<Item> find(std::string_view name) const;
  /// There must be an item.
  [[nodiscard]] std::string last_name() const;
  /// How many have a name from `begin` up to, and without, `end`.
  [[nodiscard]] std::size_t count_between(std::string_view begin, std::string_view end) const;

  /// Begins with this name, or else with the next in that direction.
  void visit_from(std::string_view name, Direction direction, Visitor visit) const;
  void visit_from(std::size_t rank, Direction direction, Visitor visit) const;
  /// Visits the names that begin with `prefix`, from `prefix + rest` on.
  void visit_under(std::string_view prefix, std::string_view rest, Visitor visit) const;
  /// The values of this many from that rank on, which must all be there.
  void visit_values(std::size_t rank, std::size_t count,
                    absl::FunctionRef<void(std::string_view)> visit) const;

  /// Replaces any item of that name. The item must borrow nothing from this sequence.
  void put(const Item& item);
  void erase(std::string_view name);

  /// Its heading and its value together. They are valid until the next call.
  [[nodiscard]] std::string_view whole_value(const Item& item) const {
    if (item.heading.empty()) return item.value;
    return whole_value_.assign(item.heading).append(item.value);
  }

  /// Frees a few thousand items, and returns false if none was left.
  bool shed();

  /// Where a reader has got to. When an item is put at or before it, under the same first byte,
  /// the bookmark moves back there. It is only a saving: it may be lost at any time.
  struct Bookmark {
    std::string purpose;
    std::string name;
  };
  [[nodiscard]] const Bookmark* bookmark(const std::string& reader) const;
  void set_bookmark(const std::string& reader, std::optional<Bookmark> bookmark) const;

 private:
  struct Spot {
    std::size_t block = 0;
    std::size_t index = 0;  // It may be just past the block's last item.
    bool is_taken = false;
  };

  struct Bookmarks {
    std::map<std::string, Bookmark> by_reader;
    std::string furthest;
  };

  [[nodiscard]] Spot spot_of(std::string_view name) const;
  [[nodiscard]] Spot spot_of(std::size_t rank) const;
  void visit_from(Spot spot, Direction direction, Visitor visit) const;
  void erase(Spot spot);
  Spot make_room(Spot spot, const Item& item);
  void split(std::size_t block, std::size_t index);
  void add_block(std::size_t place, Block block);
  void move_bookmarks_back_to(std::string_view name);

  void change(std::size_t block, const auto& action) {
    block_bytes_ -= blocks_[block]->footprint();
    action(*blocks_[block]);
    block_bytes_ += blocks_[block]->footprint();
  }

  boost::circular_buffer<std::unique_ptr<Block>> blocks_;  // None is empty.
  std::size_t size_ = 0;
  std::size_t block_bytes_ = 0;
  mutable std::unique_ptr<Bookmarks> bookmarks_;
  mutable std::string whole_value_;
};

}  // namespace joinery::keyspace
