#pragma once

#include "keyspace/keyspace.hpp"

#include <filesystem>

namespace joinery::admin {

/// Pages an offline keyspace's tombstones to a temporary folder, as its node would have to its own.
/// If there is no such folder, or no room in it, they stay in memory.
class ScratchPages {
 public:
  /// The keyspace must not be used after this is gone. Its merges may throw `StorageError`.
  explicit ScratchPages(keyspace::Keyspace& keys);
  ScratchPages(const ScratchPages&) = delete;
  ScratchPages& operator=(const ScratchPages&) = delete;
  ~ScratchPages();

 private:
  void make_room();

  keyspace::Keyspace& keys_;
  std::filesystem::path folder_;
  std::unique_ptr<keyspace::PageStore> tombstones_;
  std::unique_ptr<keyspace::PageStore> expired_;
};

}  // namespace joinery::admin
