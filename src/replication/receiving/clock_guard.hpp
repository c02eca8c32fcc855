#pragma once

#include "replication/environment.hpp"

#include <map>

namespace joinery::replication {

/// Makes data wait that is stamped further ahead than a peer's clock may be. If it were merged,
/// this node's own stamps would jump ahead too.
class ClockGuard {
 public:
  explicit ClockGuard(Environment& env) : env_(env) {}

  [[nodiscard]] bool is_in_future(std::uint64_t stamp_time) const;

  /// The same, and if so the writer is listed as waiting until that time is near enough.
  bool must_wait(const ReplicaId& writer, std::uint64_t stamp_time);

  /// Releases the writers whose time has come.
  void review();

  /// The writers whose next data waits, with its time.
  [[nodiscard]] const std::map<ReplicaId, std::uint64_t>& waiting() const { return waiting_; }

  /// How often a writer has begun to wait.
  [[nodiscard]] std::uint64_t waits_begun() const { return waits_begun_; }

 private:
  [[nodiscard]] Milliseconds lead_of(std::uint64_t stamp_time) const;

  Environment& env_;
  std::map<ReplicaId, std::uint64_t> waiting_;
  std::uint64_t waits_begun_ = 0;
};

}  // namespace joinery::replication
