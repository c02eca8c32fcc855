#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace joinery::storage {

/// The disk failed, or what is on it cannot be used. The message says which, and where.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The disk works, but a file is damaged, unreadable or missing. Trying again does not help.
class Corruption : public StorageError {
 public:
  using StorageError::StorageError;
};

/// Ends the message of a folder that cannot be loaded.
inline constexpr const char* kSalvageAdvice = "`joinery salvage` saves what is whole";

inline Corruption lacking_entry(std::uint64_t position) {
  return Corruption("Corruption: the journal lacks entry " + std::to_string(position));
}

}  // namespace joinery::storage
