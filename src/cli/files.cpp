#include "cli/files.hpp"

#include "admin/new_file.hpp"
#include "check/message.hpp"
#include "storage/descriptor.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace joinery::cli {
namespace {

checker::InputError unwritable(const std::filesystem::path& path, const std::string& cause) {
  return checker::InputError(checker::printable(path.string()) + ": cannot be written: " + cause);
}

}  // namespace

std::string place_of(const std::string& path) {
  return path == "-" ? "standard input" : checker::printable(path);
}

void check_output(const std::filesystem::path& path, const std::filesystem::path& input) {
  std::error_code ignored;
  if (path.has_parent_path() && !is_directory(path.parent_path(), ignored))
    throw unwritable(path, "there is no such folder");
  if (is_directory(path, ignored)) throw unwritable(path, "it is a folder");
  if (equivalent(path, input, ignored)) throw unwritable(path, "it is the input");
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw unwritable(path, std::generic_category().message(errno));
}

void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  const std::filesystem::path real = weakly_canonical(absolute(path));
  std::string draft = real.string() + ".XXXXXX";
  const storage::Descriptor file(::mkstemp(draft.data()));
  if (file.number < 0) throw unwritable(path, std::generic_category().message(errno));
  struct stat before{.st_mode = 0600};
  if (::stat(real.c_str(), &before) == 0)
    std::ignore = ::fchown(file.number, before.st_uid, before.st_gid);
  errno = ENOSPC;  // A short write sets none.
  if (::fchmod(file.number, before.st_mode) != 0 ||
      ::write(file.number, bytes.data(), bytes.size()) != std::ssize(bytes) ||
      ::fsync(file.number) != 0 || ::rename(draft.c_str(), real.c_str()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    ::unlink(draft.c_str());
    throw unwritable(path, cause);
  }
  admin::sync_folder(real.parent_path());
}

void write_script(const std::filesystem::path& path, std::string_view text) {
  write_file(path, text);
  if (!text.starts_with("#!")) return;
  using std::filesystem::perms;
  std::error_code ignored;  // Not every file system has the bits.
  permissions(path, perms::owner_exec | perms::group_exec | perms::others_exec,
              std::filesystem::perm_options::add, ignored);
}

}  // namespace joinery::cli
