#include "server/folder_disk.hpp"

#include "server/log.hpp"
#include "storage/error.hpp"
#include "storage/paging/page_folder.hpp"

namespace joinery::server {
namespace {

constexpr std::chrono::microseconds kBackgroundPause{2000};

// It exits as a crash would, and with a status on which systemd starts it again.
[[noreturn]] void give_up(const std::string& cause) {
  log::warn(
      "stopping, since cells that were paged out cannot be read back: {}. The checkpoint and the "
      "journal have them too, so start this node again",
      cause);
  std::_Exit(EXIT_FAILURE);
}

engine::Disk::Checkpoint summary_of(const storage::Checkpoint& checkpoint) {
  return {checkpoint.replay_from, checkpoint.bytes};
}

}  // namespace

FolderDisk::FolderDisk(const Options& options, Callbacks callbacks, rocksdb::Env* env)
    : storage_({.folder = options.dir,
                .identity = {options.name, options.clock},
                .pause = options.sync == "always" ? std::chrono::microseconds() : kBackgroundPause,
                .env = env},
               callbacks.wake),
      lost_(storage_.folder().path() / "lost", options.clock),
      while_loading_(std::move(callbacks.while_loading)),
      tombstones_(storage::make_page_folder(
          {storage_.folder().path() / "paged/tombstones", callbacks.wake, give_up})),
      expired_(storage::make_page_folder(
          {storage_.folder().path() / "paged/expired", callbacks.wake, give_up})) {}

engine::Disk::Checkpoint FolderDisk::load(keyspace::Keyspace& keyspace, replication::Ledger& ledger,
                                          const std::function<void()>& make_room) {
  const storage::Storage::Loader loader{
      .header = [&](std::string_view header) { ledger.restore(header); },
      .chunk = [&](std::string_view chunk) { keyspace.merge(chunk); },
      .entry = std::bind_front(&replication::Ledger::replay, &ledger)};
  keyspace.between_slices([&] {
    make_room();
    while_loading_();
  });
  while (storage_.load_next(loader)) while_loading_();
  keyspace.between_slices({});
  if (const auto doubt = storage_.doubt()) log::warn("{}", *doubt);
  return summary_of(storage_.loaded_checkpoint());
}

bool FolderDisk::reopen() try {
  storage_.reopen();
  return true;
} catch (const storage::StorageError&) {
  return false;
}

void FolderDisk::commit_checkpoint(replication::Replica::Closing closing) {
  auto& [replay_from, replay_to, header] = closing;
  writer().commit(replay_from, replay_to, std::move(header));
}

std::optional<engine::Disk::Outcome> FolderDisk::take_outcome() {
  if (!writer().is_idle()) return std::nullopt;
  auto [committed, failure] = writer().take_outcome();
  return Outcome{committed ? std::optional(summary_of(*committed)) : std::nullopt,
                 std::move(failure)};
}

}  // namespace joinery::server
