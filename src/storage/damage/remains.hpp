#pragma once

#include "storage/damage/mapped_file.hpp"
#include "storage/keys.hpp"

#include <deque>
#include <map>
#include <optional>

namespace joinery::storage {

/// The records of a damaged store whose checksums hold. They are read from its tables and logs
/// themselves, so no other file has to be whole, and nothing is changed.
class Remains {
 public:
  /// Throws `StorageError` if the disk does not give a file's bytes.
  explicit Remains(const std::filesystem::path& store);

  /// The newest checkpoint's chunks, by index.
  std::map<std::uint64_t, std::string_view> chunks;

  /// What closes them. Nothing if that is lost; if there is no sign of a checkpoint, the empty one.
  std::optional<Checkpoint> checkpoint;

  std::map<Position, std::string_view> entries;

  /// The journal reached at least this far. Nothing if the mark of that is lost.
  std::optional<Position> durable;

 private:
  std::deque<MappedFile> tables_;
  std::deque<std::string> logged_values_;
};

}  // namespace joinery::storage
