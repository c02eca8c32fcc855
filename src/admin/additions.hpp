#pragma once

#include "admin/replay_commands.hpp"

namespace joinery::admin {

/// What one writer has added to one key, gathered so that only what is left of it is replayed. A
/// job that was pushed and popped must not pass through a live queue again, and a splice means
/// nothing on the value that the cluster has by then.
class Additions {
 public:
  /// Returns false if the delta is no addition, nor a change to one. `earlier` may hold what the
  /// key was before it.
  bool take(const keyspace::Delta& delta, const keyspace::Key& earlier);

  [[nodiscard]] bool has_string() const { return string_.has_value(); }

  /// A stream's entries get new ids.
  [[nodiscard]] std::vector<ReplayCommands::Command> commands(const std::string& key) const;

 private:
  bool take_splice(const keyspace::Delta& delta, const keyspace::Key& earlier);

  // Each cell's value by its name.
  std::map<std::string, std::string> elements_;
  std::map<std::string, std::string> entries_;
  std::optional<std::string> string_;
};

}  // namespace joinery::admin
