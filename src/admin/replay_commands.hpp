#pragma once

#include "keyspace/keyspace.hpp"

#include <map>

namespace joinery::admin {

/// Turns what one writer's deltas did to cells back into Redis commands. Deadlines are left out.
class ReplayCommands {
 public:
  using Command = std::vector<std::string>;

  /// Takes a delta that is not to be replayed, for the sake of later increments.
  void pass_over(const keyspace::Delta& delta);

  /// `earlier` may hold what the delta's key was before it.
  std::vector<Command> commands_for(const keyspace::Delta& delta, const keyspace::Key& earlier);

  /// Increments whose size cannot be told: a delta has the total, and the one before it is gone.
  [[nodiscard]] std::size_t unknown_increments() const { return unknown_; }

 private:
  using CellName = std::tuple<keyspace::Db, keyspace::Kind, std::string, std::string>;

  static CellName name_of(const keyspace::Delta& delta);
  [[nodiscard]] std::optional<keyspace::Amount> step_to(const keyspace::Slot& slot,
                                                        const keyspace::Delta& delta,
                                                        const keyspace::Key& earlier) const;

  std::map<CellName, keyspace::Slot> slots_;
  std::size_t unknown_ = 0;
};

}  // namespace joinery::admin
