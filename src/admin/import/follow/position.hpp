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

  /// All the target's chosen keys came from this import, so it may delete them. That ends when it
  /// is told to stop, since the application may then move to the target.
  bool owns_keys = false;
  bool has_flaws = false;  ///< Something has been left out since the copy began.

  [[nodiscard]] bool has_copy() const { return history != kCopying; }

  [[nodiscard]] std::string text() const {
    return fmt::format("1 {} {} {} {:d} {:d}", history, offset, db, owns_keys, has_flaws);
  }

  /// Anything else reads as the start.
  static FollowPosition read(const std::string& text) {
    std::istringstream words(text);
    int version = 0;
    FollowPosition found;
    words >> version >> found.history >> found.offset >> found.db >> found.owns_keys >>
        found.has_flaws;
    return words && version == 1 ? found : FollowPosition();
  }
};

}  // namespace joinery::admin
