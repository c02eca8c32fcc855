#pragma once

#include "admin/import/follow/job.hpp"
#include "admin/import/follow/replayer.hpp"

namespace joinery::admin {

/// The target's keys that a job has, whoever wrote them.
class TargetKeys {
 public:
  TargetKeys(FollowJob& job, Replayer& replayer) : job_(job), replayer_(replayer) {}

  /// Deletes them, and sets the position to the start of a copy. If `source_keys` is given, the
  /// source has begun a new history with that many keys. Throws `std::invalid_argument` if the
  /// target's keys may not be deleted.
  void make_room_for_copy(std::optional<std::uint64_t> source_keys);

  void erase(int db);

 private:
  std::uint64_t count();
  void erase_expired(int db);

  FollowJob& job_;
  Replayer& replayer_;
};

}  // namespace joinery::admin
