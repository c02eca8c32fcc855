#pragma once

#include "admin/import/follow/replayer.hpp"
#include "admin/import/follow/reports.hpp"
#include "admin/import/follow/scope.hpp"
#include "commands/command.hpp"

namespace joinery::admin {

/// Decides what each command that a primary sends its replicas means for the target.
class FollowedWrites {
 public:
  FollowedWrites(const FollowScope& scope, Replayer& replayer, FollowReports& reports)
      : scope_(scope), replayer_(replayer), reports_(reports) {}

  /// Returns whether it was a write. Throws `std::invalid_argument` if following cannot go on.
  bool apply(commands::Words words);

  /// Until that ends, nothing should be committed.
  [[nodiscard]] bool is_in_transaction() const { return is_in_transaction_; }

  /// Before a copy: deletes the target's keys that are in scope, if it may. Throws
  /// `std::invalid_argument` if it has to, and may not.
  void make_room_for_copy();

  /// Of a command that the target could not run.
  static void report_failure(FollowReports& reports, int db, commands::Words words,
                             const std::string& error);

 private:
  bool apply_as_it_is(commands::Words words);
  void apply_to_keys(const commands::Command& command, commands::Words words);
  void apply_to_libraries(const commands::Command& command, commands::Words words);
  void apply_to_databases(const commands::Command& command, commands::Words words);
  void erase(int db);
  void erase_expired(int db);
  [[nodiscard]] bool has_keys();
  void add(commands::Words words) { replayer_.add(replayer_.position.db, words); }

  const FollowScope& scope_;
  Replayer& replayer_;
  FollowReports& reports_;
  bool is_in_transaction_ = false;
  const commands::Command* last_ = nullptr;
  std::string last_name_;
};

}  // namespace joinery::admin
