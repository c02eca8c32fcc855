#pragma once

#include "admin/redis_client.hpp"

namespace joinery::admin {

/// Goes through the keys of one Redis, Valkey, Joinery or Redis Cluster, for another. It never
/// writes to the source.
struct Import {
  enum class Mode : std::uint8_t { copy, dry_run, verify };

  struct Totals {
    std::uint64_t expected = 0;  ///< The source's keys, at the start.
    std::uint64_t keys = 0;      ///< Those that are copied, would fit, or are the same.
    std::uint64_t flaws = 0;
    std::uint64_t bytes = 0;  ///< About how much memory they take.
  };

  Target from;
  Target to;
  Mode mode = Mode::copy;

  /// A key that is left behind, or that differs.
  std::function<void(int db, std::string_view key, std::string_view flaw)> on_flaw;
  /// The same of the whole.
  std::function<void(std::string_view flaw)> on_general_flaw;
  std::function<void(const Totals&)> on_progress;

  /// Throws if a server fails, or refuses a write.
  [[nodiscard]] Totals run() const;
};

}  // namespace joinery::admin
