#pragma once

#include "admin/import/follow/target_keys.hpp"
#include "commands/command.hpp"

namespace joinery::admin {

/// Decides what each command that a primary sends its replicas means for the target.
class FollowedWrites {
 public:
  FollowedWrites(FollowJob& job, Replayer& replayer) : job_(job), replayer_(replayer) {}

  /// Returns whether it was a write. Throws `std::invalid_argument` if following cannot go on.
  bool apply(commands::Words words);

  /// Until that ends, nothing should be committed.
  [[nodiscard]] bool is_in_transaction() const { return is_in_transaction_; }

  /// Of a command that the target could not run.
  static void report_failure(FollowReports& reports, int db, commands::Words words,
                             const std::string& error);

 private:
  bool apply_as_it_is(commands::Words words);
  void apply_to_keys(const commands::Command& command, commands::Words words);
  void apply_to_libraries(const commands::Command& command, commands::Words words);
  void apply_to_databases(const commands::Command& command, commands::Words words);
  void add(commands::Words words) { replayer_.add(replayer_.position.db, words); }

  FollowJob& job_;
  Replayer& replayer_;
  FollowReports& reports_ = job_.reports;
  bool is_in_transaction_ = false;
  const commands::Command* last_ = nullptr;
  std::string last_name_;
};

}  // namespace joinery::admin
