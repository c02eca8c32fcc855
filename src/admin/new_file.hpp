#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace joinery::admin {

/// A private file that gets its name only once it is whole and durable. A failure throws
/// `std::runtime_error`, and leaves any older file of that name as it was.
///
/// Until then it has no name at all, so nothing is left however the process ends. Where the file
/// system cannot do that, it is `NAME.part-...`, which only SIGKILL or a crash leaves behind.
/// A process may have one at a time.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(std::string_view bytes);

  /// Makes what is written durable, and returns where it can be read until `commit`.
  std::filesystem::path sync();
  void commit();

 private:
  int make_part();
  void name_as_part();
  void require(bool has_worked) const;

  std::filesystem::path path_;
  std::string part_;  // Empty while it has no name.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

/// Makes the names in a folder durable.
void sync_folder(const std::filesystem::path& folder);

}  // namespace joinery::admin
