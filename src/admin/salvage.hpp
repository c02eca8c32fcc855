#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace joinery::admin {

/// A run of journal entries that cannot be read.
struct LostEntries {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  std::uint64_t time_before = 0;  ///< The latest stamp before them, or 0.
  std::uint64_t time_after = 0;   ///< The first stamp after them, or 0.
};

struct Salvaged {
  std::string damage;  ///< Why the folder does not load. Empty if it does.
  std::string clock_mode;
  std::size_t keys = 0;

  std::uint64_t whole_chunks = 0;
  std::optional<std::uint64_t> lost_chunks;  ///< Nothing if even their number is lost.
  std::uint64_t whole_entries = 0;
  std::vector<LostEntries> lost_entries;
  bool is_end_known = false;  ///< Whether it can tell that no later entries are lost.

  [[nodiscard]] bool is_complete() const {
    return lost_chunks == 0 && lost_entries.empty() && is_end_known;
  }
};

/// Writes a backup of every record in a stopped node's folder whose checksum holds. It changes
/// nothing in the folder, and replaces no file.
Salvaged salvage(const std::filesystem::path& folder, const std::filesystem::path& file);

}  // namespace joinery::admin
