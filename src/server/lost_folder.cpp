#include "server/lost_folder.hpp"

#include "server/backup_encoder.hpp"
#include "server/log.hpp"
#include "storage/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

namespace joinery::server {
namespace {

namespace fs = std::filesystem;

bool sync_path(const fs::path& path) {
  const storage::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.number >= 0 && ::fsync(file.number) == 0;
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
    if (file.path().extension() == extension) found.push_back(file.path());
  }
  return found;
}

}  // namespace

class LostFolder::File final : public keyspace::Archive {
 public:
  File(LostFolder& folder, fs::path path)
      : folder_(folder),
        path_(std::move(path)),
        part_(path_.string() + ".part"),
        out_(part_, std::ios::binary),
        encoder_(folder.clock_mode_, [this](std::string_view bytes) { out_ << bytes; }) {}

  void add(std::string_view deltas) override {
    encoder_.add(entry_bytes(keyspace::kTopLevel,
                             replication::Chunk{std::exchange(is_empty_, false), {deltas}}));
  }

  void finish(std::uint64_t clock) override {
    encoder_.add(entry_bytes(keyspace::kTopLevel, replication::SnapshotEnd{clock}));
    out_.close();
    folder_.worker().post([path = path_, part = part_, is_written = out_.good(),
                           is_empty = is_empty_] {
      std::error_code ignored;
      const bool is_saved = !is_empty && is_written && sync_path(part) &&
                            ::rename(part.c_str(), path.c_str()) == 0 &&
                            sync_path(path.parent_path());
      remove(part, ignored);
      if (is_empty || path.extension() != ".backup") return;
      log::warn(
          "a forced take-over has lost writes that this node had made to a home's keys. Its own "
          "version of those keys {} {}",
          is_saved ? "is saved as a backup in" : "could not be written to", path.string());
    });
  }

 private:
  LostFolder& folder_;
  fs::path path_;
  fs::path part_;
  std::ofstream out_;
  BackupEncoder encoder_;
  bool is_empty_ = true;
};

storage::Worker& LostFolder::worker() {
  if (!worker_) worker_.emplace("lost", [] {});
  return *worker_;
}

std::unique_ptr<keyspace::Archive> LostFolder::archive(const std::string& name, bool is_loss) {
  const fs::path path = path_ / (name + (is_loss ? ".backup" : ".spare"));
  std::error_code ignored;
  if (exists(path, ignored)) return nullptr;
  create_directory(path_, ignored);
  permissions(path_, fs::perms::owner_all, ignored);
  return std::make_unique<File>(*this, path);
}

void LostFolder::discard_spares() {
  if (std::error_code ignored; !exists(path_, ignored)) return;
  worker().post([path = path_] {
    std::error_code ignored;
    for (const fs::path& spare : files_in(path, ".spare")) remove(spare, ignored);
  });
}

std::size_t LostFolder::losses() const { return files_in(path_, ".backup").size(); }

}  // namespace joinery::server
