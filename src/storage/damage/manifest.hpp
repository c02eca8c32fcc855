#pragma once

// RocksDB's manifest is the log of which files make up the store, and the file CURRENT names it.

#include "storage/damage/log_file.hpp"

#include <filesystem>

namespace joinery::storage {

/// Nothing unless CURRENT names a file that exists.
std::optional<std::filesystem::path> current_manifest(const std::filesystem::path& store);

/// Every file that the manifest knows of has a lower number.
std::uint64_t next_file_number(const LogFile& manifest);

}  // namespace joinery::storage
