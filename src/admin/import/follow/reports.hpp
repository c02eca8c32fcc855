#pragma once

#include "admin/import/import.hpp"

#include <mutex>
#include <set>

namespace joinery::admin {

/// Passes on what the followers of all the primaries have to say, each from its own thread.
class FollowReports {
 public:
  FollowReports(const Import& import, std::size_t primaries, std::uint64_t expected)
      : import_(import),
        each_(primaries, {.stage = Import::Totals::Stage::connecting}),
        expected_(expected) {}

  void flaw(int db, std::string_view key, std::string_view flaw) {
    const std::lock_guard lock(mutex_);
    ++flaws_;
    import_.on_flaw(db, key, flaw);
  }

  void general_flaw(std::string_view flaw) {
    const std::lock_guard lock(mutex_);
    if (!told_.emplace(flaw).second) return;  // Another follower has met the same.
    ++flaws_;
    import_.on_general_flaw(flaw);
  }

  void warn(std::string_view warning) {
    const std::lock_guard lock(mutex_);
    import_.on_warning(warning);
  }

  void progress(std::size_t primary, const Import::Totals& totals) {
    const std::lock_guard lock(mutex_);
    each_[primary] = totals;
    import_.on_progress(sum());
  }

  [[nodiscard]] bool has_flaws() const { return flaws_ > 0; }

  /// Once this is set, every follower ends at once.
  std::atomic<bool> has_failed = false;

  /// It takes no lock, so call it only once every follower has ended.
  [[nodiscard]] Import::Totals sum() const {
    Import::Totals all{
        .expected = expected_, .flaws = flaws_, .stage = Import::Totals::Stage::following};
    for (const Import::Totals& one : each_) {
      all.keys += one.keys;
      all.passed_over += one.passed_over;
      all.writes += one.writes;
      all.lag += one.lag;
      all.stage = std::max(all.stage, one.stage);
    }
    return all;
  }

 private:
  const Import& import_;
  std::mutex mutex_;
  std::set<std::string> told_;
  std::vector<Import::Totals> each_;
  std::uint64_t expected_;
  std::atomic<std::uint64_t> flaws_ = 0;
};

}  // namespace joinery::admin
