#pragma once

#include "admin/redis_client.hpp"

#include <atomic>

namespace joinery::admin {

/// Goes through the keys of one Redis, Valkey, Joinery, Redis Cluster or dump, for another server.
/// It never writes to the source.
struct Import {
  enum class Mode : std::uint8_t { copy, dry_run, verify, follow };

  struct Totals {
    std::uint64_t expected = 0;     ///< The source's keys, at the start.
    std::uint64_t keys = 0;         ///< Those that are copied, would fit, or are the same.
    std::uint64_t passed_over = 0;  ///< Those that no pattern matches, or that have expired.
    std::uint64_t flaws = 0;
    std::uint64_t bytes = 0;  ///< About how much memory they take.

    // While it follows.
    enum class Stage : std::uint8_t { following, copying, connecting };
    Stage stage = Stage::copying;  ///< Of the primary that is furthest behind.
    std::uint64_t writes = 0;
    std::uint64_t lag = 0;  ///< The bytes that have come, and are not yet applied.
  };

  Target from;
  std::string from_file;  ///< If given, `from` is not used.
  Target to;
  Mode mode = Mode::copy;
  std::vector<std::string> patterns;  ///< With none, every key is chosen.

  // What following does if the target already has chosen keys. With neither, it refuses.
  bool replaces = false;  ///< It deletes them, and copies afresh.
  bool merges = false;    ///< It keeps those that the source lacks.

  /// Following ends once this is true, and it has all that the source had by then.
  const std::atomic<bool>* is_told_to_stop = nullptr;

  // One of these is called at a time.

  /// A key that is left behind, or that differs.
  std::function<void(int db, std::string_view key, std::string_view flaw)> on_flaw;
  /// A problem that is not about any one key.
  std::function<void(std::string_view flaw)> on_general_flaw;
  std::function<void(std::string_view warning)> on_warning;
  std::function<void(const Totals&)> on_progress;

  [[nodiscard]] bool chooses(std::string_view key) const;

  /// Throws if a server fails, or refuses a write.
  [[nodiscard]] Totals run() const;
};

}  // namespace joinery::admin
