#pragma once

#include <cstdint>
#include <filesystem>

namespace joinery::admin {

struct Rejoined {
  std::filesystem::path script;  ///< The writes that no other member is known to hold.
  std::size_t commands = 0;
  std::size_t unknown_increments = 0;
  std::uint64_t trimmed_batches = 0;  ///< Batches of such writes that the journal no longer had.
  std::filesystem::path old_store;
};

/// Saves what only this stopped node holds, sets its data aside, and leaves a folder that starts as
/// a newcomer in its own place. With no `script`, that goes in the folder.
Rejoined rejoin(const std::filesystem::path& folder, std::filesystem::path script);

}  // namespace joinery::admin
