#include "storage/folder.hpp"

#include "storage/durable_mark.hpp"
#include "storage/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

namespace joinery::storage {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kFormat = number_of(keyspace::kTopLevel);

template <class Error = StorageError>
Error folder_error(const fs::path& folder, std::string_view cause) {
  return Error(fmt::format("data folder {}: {}", folder.string(), cause));
}

void require_call(bool has_worked, const fs::path& folder, std::string_view action) {
  if (has_worked) return;
  throw folder_error(folder,
                     fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

int open_folder(const fs::path& path) {
  std::error_code error;
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (error) throw folder_error(path, "cannot make it: " + error.message());
  const int number = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  require_call(number >= 0, path, "open it");
  return number;
}

void require_unused(const fs::path& folder) {
  if (DurableMark::read(folder / "store").value_or(0) != 0)
    throw folder_error<Corruption>(folder, "it has data, but no file \"identity\"");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".rdb" || entry.path().filename() == "appendonlydir") {
      throw folder_error(folder,
                         "it holds Redis's files, which Joinery does not read; choose "
                         "another folder");
    }
  }
}

}  // namespace

FolderLock::FolderLock(const fs::path& folder) : folder_(open_folder(folder)) {
  if (::flock(folder_.number, LOCK_EX | LOCK_NB) == 0) return;
  require_call(errno == EWOULDBLOCK, folder, "lock it");
  throw folder_error(folder, "it is in use by another process");
}

Identity read_identity(const fs::path& folder) {
  std::ifstream file(folder / "identity");
  const auto require = [&](bool holds) {
    if (!holds)
      throw folder_error<Corruption>(folder, "its file \"identity\" is corrupt or cannot be read");
  };
  const auto read = [&](std::string_view label, auto& value) {
    std::string word;
    require(file >> word >> value && word == label);
  };
  unsigned format = 0;
  read("format", format);
  if (format > kFormat) {
    throw folder_error(
        folder,
        fmt::format("its file \"identity\" gives format {}, which is newer than this program's "
                    "{}; use a later Joinery",
                    format, kFormat));
  }
  require(format > 0);
  Identity identity{.level = static_cast<keyspace::Level>(format)};
  read("name", identity.name);
  read("clock", identity.clock);
  require(identity.clock == "hybrid" || identity.clock == "logical");
  return identity;
}

Folder::Folder(fs::path path) : path_(std::move(path)), lock_(path_) {
  if (fs::exists(path_ / "identity")) {
    identity_ = read_identity(path_);
  } else {
    require_unused(path_);
  }
}

void Folder::require(const Identity& wanted) const {
  if (identity_ && identity_->name != wanted.name) {
    throw folder_error(path_, fmt::format("by its file \"identity\" it belongs to the name \"{}\", "
                                          "not \"{}\"; change --name or --dir",
                                          identity_->name, wanted.name));
  }
  if (identity_ && identity_->clock != wanted.clock) {
    throw folder_error(path_, fmt::format("it was written with --clock {}, not {}",
                                          identity_->clock, wanted.clock));
  }
}

void Folder::claim(const Identity& identity) {
  const std::string text = fmt::format("format {}\nname {}\nclock {}\n", number_of(identity.level),
                                       identity.name, identity.clock);
  const fs::path draft = path_ / "identity.new";
  const Descriptor file{::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644)};
  const Descriptor parent{::open((path_ / "..").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  require_call(
      file.number >= 0 && ::write(file.number, text.data(), text.size()) == std::ssize(text) &&
          ::fsync(file.number) == 0 && ::rename(draft.c_str(), (path_ / "identity").c_str()) == 0 &&
          ::fsync(lock_.descriptor()) == 0 && (parent.number < 0 || ::fsync(parent.number) == 0),
      path_, "write its file \"identity\"");
  identity_ = identity;
}

}  // namespace joinery::storage
