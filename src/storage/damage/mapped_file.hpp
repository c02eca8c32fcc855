#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace joinery::storage {

/// The bytes of a file that nothing is writing to.
class MappedFile {
 public:
  /// Throws `StorageError` if any of it cannot be read.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

/// RocksDB's files of one kind, such as ".log", oldest first.
std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& store,
                                                  std::string_view extension);

/// 12, of "store/000012.sst".
std::uint64_t number_of(const std::filesystem::path& file);

}  // namespace joinery::storage
