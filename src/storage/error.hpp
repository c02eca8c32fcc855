#pragma once

#include <stdexcept>

namespace joinery::storage {

/// The disk failed, or what is on it cannot be used. The message says which, and where.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class CorruptIdentity : public StorageError {
 public:
  using StorageError::StorageError;
};

}  // namespace joinery::storage
