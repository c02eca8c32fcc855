#pragma once

#include "keyspace/keyspace.hpp"

#include <map>

namespace joinery::admin {

/// Turns one writer's deltas back into Redis commands with the same effect.
class ReplayScript {
 public:
  /// Takes a delta that is not to be replayed, for the sake of later increments.
  void pass_over(const keyspace::Delta& delta);

  /// The commands for a delta, in RESP. `earlier` may hold what its key was before it.
  std::string commands_for(const keyspace::Delta& delta, keyspace::Keyspace& earlier);

  [[nodiscard]] std::size_t commands() const { return commands_; }

  /// Increments whose size cannot be told: a delta has the total, and the one before it is gone.
  [[nodiscard]] std::size_t unknown_increments() const { return unknown_; }

 private:
  using CellName = std::tuple<keyspace::Db, keyspace::Kind, std::string, std::string>;

  static CellName name_of(const keyspace::Delta& delta);
  void add(const std::vector<std::string_view>& words);
  void add_register(const keyspace::Delta& delta);
  void add_increment(const keyspace::Delta& delta, const keyspace::Slot& slot,
                     keyspace::Keyspace& earlier);

  std::string text_;
  std::optional<keyspace::Db> db_;
  std::map<CellName, keyspace::Slot> slots_;
  std::size_t commands_ = 0;
  std::size_t unknown_ = 0;
};

}  // namespace joinery::admin
