#pragma once

#include <fmt/core.h>

#include <sstream>

namespace joinery::admin {

/// How far a target has followed one primary. The target stores it, as text.
struct FollowPosition {
  static constexpr std::string_view kCopying = "?";

  std::string history{kCopying};  ///< The primary's replication id, once the copy is whole.
  std::uint64_t offset = 0;       ///< Until then, it only has to differ from step to step.
  int db = 0;                     ///< Which the primary has selected.
  bool owns_keys = false;         ///< All the target's chosen keys came from this import.
  bool was_stopped = false;       ///< So the application may have moved to the target.

  [[nodiscard]] bool has_copy() const { return history != kCopying; }

  [[nodiscard]] std::string text() const {
    return fmt::format("1 {} {} {} {:d} {:d}", history, offset, db, owns_keys, was_stopped);
  }

  /// Anything else reads as the start.
  static FollowPosition read(const std::string& text) {
    std::istringstream words(text);
    int version = 0;
    FollowPosition found;
    words >> version >> found.history >> found.offset >> found.db >> found.owns_keys >>
        found.was_stopped;
    return words && version == 1 ? found : FollowPosition();
  }
};

}  // namespace joinery::admin
