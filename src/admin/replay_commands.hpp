#pragma once

#include "keyspace/keyspace.hpp"

#include <map>

namespace joinery::admin {

/// Turns what one writer's deltas did to cells back into Redis commands. Deadlines are left out.
///
/// It is given no delta that `Additions` takes. A list's element is found by its value, and a
/// group's deliveries are left out, so they happen again.
class ReplayCommands {
 public:
  using Command = std::vector<std::string>;

  /// Takes a delta that is not to be replayed, for the sake of later increments.
  void pass_over(const keyspace::Delta& delta);

  /// `earlier` may hold what the delta's key was before it.
  std::vector<Command> commands_for(const keyspace::Delta& delta, const keyspace::Key& earlier);

  /// How many changes could not be replayed because the earlier value is gone: increments, whose
  /// deltas have only the total, and changes to a list's element or to a long string.
  [[nodiscard]] std::size_t unknown_increments() const { return unknown_; }

 private:
  using CellName = std::tuple<keyspace::Db, keyspace::Kind, std::string, std::string>;

  static CellName name_of(const keyspace::Delta& delta);
  [[nodiscard]] std::optional<keyspace::Amount> step_to(const keyspace::Slot& slot,
                                                        const keyspace::Delta& delta,
                                                        const keyspace::Key& earlier) const;

  std::vector<Command> list_commands(const keyspace::Delta& delta, const keyspace::Key& earlier);

  std::map<CellName, keyspace::Slot> slots_;
  std::map<CellName, std::string> elements_;  // Of lists, as they were last written.
  std::size_t unknown_ = 0;
};

}  // namespace joinery::admin
