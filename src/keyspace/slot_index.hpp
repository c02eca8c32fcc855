#pragma once

#include "keyspace/deadline.hpp"
#include "keyspace/hash_slots.hpp"
#include "keyspace/table.hpp"

#include <set>

namespace joinery::keyspace {

/// Finds a table's keys by their hash slot, for 8 bytes a key. It is kept only while it is in use.
class SlotIndex {
 public:
  /// A place in the order of slots, and of hashes within each.
  struct Position {
    std::size_t slot = 0;
    Hash hash = 0;
  };

  /// Returns whether to go on.
  using Visitor = absl::FunctionRef<bool(std::string_view key)>;

  /// For each key that enters the table.
  void add(std::string_view key, Hash hash);

  /// Lists some of the keys that were there at first, or tidies a slot. Returns whether it did.
  bool work(const Table& keys, std::size_t count);
  [[nodiscard]] bool is_complete() const { return is_complete_; }

  /// Visits the keys of those slots from there on. Returns where to go on, unless none is left.
  std::optional<Position> visit(const Table& keys, const HashSlots& slots, Position from,
                                Visitor visit);

  /// It may count keys that have gone.
  [[nodiscard]] std::size_t rough_size(std::size_t slot) const {
    return slots_[slot].hashes.size();
  }

  Milliseconds wanted_at = 0;

 private:
  struct Listed {
    std::vector<Hash> hashes;
    std::size_t sorted = 0;  // So many at the front are in order, and distinct.
  };

  static void sort(Listed& listed);

  std::vector<Listed> slots_{kHashSlots};
  std::set<std::size_t> overgrown_;
  Cursor listed_to_ = 0;
  bool is_complete_ = false;
};

}  // namespace joinery::keyspace
