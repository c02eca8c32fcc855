#include "storage/damage/mapped_file.hpp"

#include "storage/descriptor.hpp"
#include "storage/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

namespace joinery::storage {

MappedFile::MappedFile(const std::filesystem::path& path) {
  const auto require = [&](bool has_worked) {
    if (has_worked) return;
    throw StorageError(fmt::format("{}: cannot be read: {}", path.string(),
                                   std::generic_category().message(errno)));
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  require(file.number >= 0);
  // Through a mapping, a sector that cannot be read would be a signal and not an error.
  std::string buffer(65'536, '\0');
  while (const ssize_t count = ::read(file.number, buffer.data(), buffer.size())) {
    require(count > 0);
    size_ += static_cast<std::size_t>(count);
  }
  if (size_ == 0) return;
  start_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.number, 0);
  require(start_ != MAP_FAILED);
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) ::munmap(start_, size_);
}

std::vector<std::filesystem::path> numbered_files(const std::filesystem::path& store,
                                                  std::string_view extension) {
  std::vector<std::filesystem::path> files;
  std::error_code no_folder;
  for (const auto& file : std::filesystem::directory_iterator(store, no_folder)) {
    if (file.path().extension() == extension && number_of(file) != 0) files.push_back(file);
  }
  std::ranges::sort(files, {}, number_of);
  return files;
}

std::uint64_t number_of(const std::filesystem::path& file) {
  return std::strtoull(file.stem().c_str(), nullptr, 10);
}

}  // namespace joinery::storage
