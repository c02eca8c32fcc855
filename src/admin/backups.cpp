#include "admin/backups.hpp"

#include "replication/entries.hpp"
#include "storage/folder.hpp"
#include "storage/store.hpp"

namespace joinery::admin {
namespace {

constexpr std::size_t kBytesPerSync = std::size_t{4} << 20U;

BackupSummary verify(const std::filesystem::path& file) {
  return read_backup(file, [](std::string_view) {});
}

}  // namespace

BackupSummary back_up(const Target& target, const std::filesystem::path& file) {
  RedisClient node(target);
  BackupWriter writer(file, node.member_info()["clock_mode"]);
  const std::string number = node.call({"CRDT.BACKUP"}).text.value_or("");
  while (const std::optional<std::string> entry = node.call({"CRDT.BACKUP", number}).text)
    writer.add(*entry);
  writer.commit();
  return verify(file);
}

BackupSummary restore(const std::filesystem::path& file, const std::filesystem::path& folder,
                      const std::string& name) {
  BackupSummary summary = verify(file);
  storage::Folder locked(folder);
  if (locked.identity() || exists(locked.store_path())) {
    throw std::invalid_argument(folder.string() +
                                ": holds data already; restore to a new folder, or move that away");
  }

  storage::Store store(locked.store_path(), storage::Store::Access::create, nullptr);
  std::vector<storage::Bytes> entries;
  storage::Position written = 0;
  std::size_t bytes = 0;
  const auto add = [&](std::string_view entry, bool is_last = false) {
    entries.push_back(std::make_shared<const std::string>(entry));
    if (bytes += entry.size(); bytes < kBytesPerSync && !is_last) return;
    store.append(written, entries);
    written += std::exchange(entries, {}).size();
    bytes = 0;
  };
  add(entry_bytes(replication::Standing{.generation = 1, .origin = summary.checksum}));
  read_backup(file, add);
  add(entry_bytes(replication::SnapshotEnd{summary.clock}), true);
  store.flush();
  locked.claim({name, summary.clock_mode});  // Only now does the folder open.
  return summary;
}

}  // namespace joinery::admin
