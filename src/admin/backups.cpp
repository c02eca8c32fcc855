#include "admin/backups.hpp"

#include "replication/ledger/home_table.hpp"
#include "storage/folder.hpp"
#include "storage/store.hpp"

namespace joinery::admin {
namespace {

constexpr std::size_t kBytesPerSync = std::size_t{4} << 20U;

// Nothing if a home has moved meanwhile, or the level has risen, as a new cluster's does by itself.
std::optional<BackupSummary> try_backup(RedisClient& node, const std::filesystem::path& file,
                                        const std::string& clock_mode) {
  BackupWriter writer(file, clock_mode);
  const std::string number = node.call({"CRDT.BACKUP"}).text.value_or("");
  for (;;) {
    Answer part = node.attempt({"CRDT.BACKUP", number});
    if (part.error && part.error_code() == "TRYAGAIN") return std::nullopt;
    if (part = node.checked(std::move(part)); !part.text) return writer.commit();
    writer.add(*part.text);
  }
}

}  // namespace

BackupSummary back_up(RedisClient& node, const std::filesystem::path& file, bool is_forced) {
  auto info = node.member_info();
  if (info["state"] == "halted" && !is_forced) {
    node.fail(
        "it has stopped replicating, so its data is not the cluster's; back up another member, or "
        "add --force");
  }
  for (;;) {
    if (const auto summary = try_backup(node, file, info["clock_mode"])) return *summary;
  }
}

BackupSummary restore(const std::filesystem::path& file, const std::filesystem::path& folder,
                      const std::string& name) {
  BackupSummary summary = read_backup(file, [](std::string_view) {});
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
  add(entry_bytes(summary.level,
                  replication::MemberState{.generation = 1, .origin = summary.checksum}));
  read_backup(file, add);
  add(entry_bytes(summary.level, replication::SnapshotEnd{summary.clock}, restored(summary.homes)),
      true);
  store.flush();
  locked.claim({name, summary.clock_mode, summary.level});  // Only now does the folder open.
  return summary;
}

}  // namespace joinery::admin
