#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace joinery::keyspace {

/// Notices keys that come long after they were written, as they do when a cut heals.
///
/// Each side then has a full cache, and rates the other's keys differently. If a made room by
/// evicting b's, and b by evicting a's, nothing would be left. So while there are late keys to make
/// room for, victims are chosen by the age of their last writes, which is the same everywhere.
///
/// "Long" is measured in keys: a sixteenth to an eighth of all have been made since.
class Lateness {
 public:
  /// `keys` is how many the policy could evict.
  void review(std::size_t keys) { period_ = std::max(kShortestPeriod, keys / 16); }

  /// Both times are those of stamps.
  void note_new_key(std::uint64_t written_at, std::uint64_t now) {
    has_late_keys_ |= written_at < older_mark_;
    if (++new_keys_ < period_) return;
    new_keys_ = 0;
    older_mark_ = std::exchange(newer_mark_, now);
  }

  void note_room() { has_late_keys_ = false; }

  /// Whether any has come since there was last room.
  [[nodiscard]] bool has_late_keys() const { return has_late_keys_; }

 private:
  static constexpr std::size_t kShortestPeriod = 16;

  std::size_t period_ = kShortestPeriod;
  std::size_t new_keys_ = 0;
  std::uint64_t older_mark_ = 0;
  std::uint64_t newer_mark_ = 0;
  bool has_late_keys_ = false;
};

}  // namespace joinery::keyspace
