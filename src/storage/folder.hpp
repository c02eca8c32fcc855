#pragma once

#include "keyspace/level.hpp"
#include "storage/descriptor.hpp"

#include <filesystem>
#include <optional>
#include <string>

namespace joinery::storage {

/// Whose data a folder holds.
struct Identity {
  std::string name;
  std::string clock;                             ///< "hybrid" or "logical".
  keyspace::Level level = keyspace::Level::one;  ///< No record in it is of a higher one.
};

/// Keeps other processes out of a folder.
class FolderLock {
 public:
  /// Makes the folder if there is none. Throws `StorageError` if it is in use.
  explicit FolderLock(const std::filesystem::path& folder);

  [[nodiscard]] int descriptor() const { return folder_.number; }

 private:
  Descriptor folder_;
};

/// Throws `Corruption` if the file is damaged, and `StorageError` if it is of a newer format.
Identity read_identity(const std::filesystem::path& folder);

/// A data folder, locked against other processes for as long as this object lives.
class Folder {
 public:
  /// Makes the folder if there is none. Throws `StorageError` if it is in use, is of a newer
  /// format, or holds something else; and `Corruption` if its identity is damaged or lost.
  explicit Folder(std::filesystem::path path);
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() = default;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path store_path() const { return path_ / "store"; }

  /// Nothing until the folder has been claimed.
  [[nodiscard]] const std::optional<Identity>& identity() const { return identity_; }

  /// Throws `StorageError` if the folder has another identity.
  void require(const Identity& wanted) const;

  /// Durably gives the folder this identity. Throws `StorageError`.
  void claim(const Identity& identity);

 private:
  std::filesystem::path path_;
  FolderLock lock_;
  std::optional<Identity> identity_;
};

}  // namespace joinery::storage
