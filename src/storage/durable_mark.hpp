#pragma once

#include "keyspace/position.hpp"
#include "storage/descriptor.hpp"

#include <filesystem>
#include <optional>

namespace joinery::storage {

/// How far the journal is known to have been durable, in a file of its own. RocksDB takes some
/// damage to its log for the end that a crash left, and the reverse, and this tells the two apart.
///
/// It is written after each sync of the journal, and synced itself only at a clean stop. So after a
/// power cut it may be behind, but it is never ahead. For the same reason, a write of it may fail.
class DurableMark {
 public:
  /// Nothing if the file is missing or damaged.
  static std::optional<keyspace::Position> read(const std::filesystem::path& store);

  explicit DurableMark(const std::filesystem::path& store);

  void write(keyspace::Position extent) const;
  void sync() const;

 private:
  Descriptor file_;
};

}  // namespace joinery::storage
