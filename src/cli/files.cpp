#include "cli/files.hpp"

#include "check/message.hpp"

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

void write_script(const std::filesystem::path& path, std::string_view text) {
  write_file(path, text);
  if (!text.starts_with("#!")) return;
  using std::filesystem::perms;
  std::error_code ignored;  // Not every file system has the bits.
  permissions(path, perms::owner_exec | perms::group_exec | perms::others_exec,
              std::filesystem::perm_options::add, ignored);
}

}  // namespace joinery::cli
