#pragma once

#include <filesystem>
#include <string>

namespace joinery::storage {

/// Says which file is at fault, given what went wrong when a store was read. For example,
/// "store/000012.log is damaged at byte 4096". RocksDB often names no file, or a sound one.
///
/// It may read every file, and nothing may be writing to them. Throws `StorageError` if it cannot.
std::string diagnose(const std::filesystem::path& store, const std::string& symptom);

}  // namespace joinery::storage
