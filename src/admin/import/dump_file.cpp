#include "admin/import/dump_file.hpp"

#include "storage/descriptor.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

namespace joinery::admin {

void read_dump_file(const std::string& path, absl::FunctionRef<void(rdb::DumpReader&)> read) try {
  const storage::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file.number < 0) throw std::system_error(errno, std::generic_category(), path);
  if (!std::filesystem::is_regular_file(path))
    throw std::runtime_error(path + ": it is read twice, and so has to be an ordinary file");
  std::string buffer(std::size_t{64} << 10U, '\0');
  rdb::Input input([&] {
    const ssize_t size = ::read(file.number, buffer.data(), buffer.size());
    if (size < 0) throw std::system_error(errno, std::generic_category(), path);
    return std::string_view(buffer.data(), static_cast<std::size_t>(size));
  });
  rdb::DumpReader dump(input);
  read(dump);
  input.require(input.is_at_end(),
                "more follows the dump, as in an append-only file; load it into its own server, "
                "and import from that");
} catch (const rdb::Damage& damage) {
  throw std::runtime_error(fmt::format("{}: {}", path, damage.what()));
}

}  // namespace joinery::admin
