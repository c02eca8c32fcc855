#pragma once

#include "engine/disk.hpp"
#include "server/lost_folder.hpp"
#include "server/options.hpp"
#include "storage/storage.hpp"

namespace joinery::server {

using keyspace::Milliseconds;
using keyspace::Position;

/// The data folder, as the engine's disk.
class FolderDisk final : public engine::Disk {
 public:
  struct Callbacks {
    std::function<void()> wake;           ///< Called on any thread, when `poll` has news.
    std::function<void()> while_loading;  ///< Called between slices. It must change no key.
  };

  /// Locks the folder. Throws `StorageError`.
  FolderDisk(const Options& options, Callbacks callbacks, rocksdb::Env* env);

  [[nodiscard]] const storage::Storage& storage() const { return storage_; }

  [[nodiscard]] const LostFolder& lost() const { return lost_; }

  /// Makes every entry durable. Throws `StorageError` if it cannot.
  void close() { storage_.close(); }

  Checkpoint load(keyspace::Keyspace& keyspace, replication::Ledger& ledger,
                  const std::function<void()>& make_room) override;
  keyspace::PageStores page_stores() override { return {tombstones_.get(), expired_.get()}; }

  Position append(Bytes entry) override { return storage_.append(std::move(entry)); }
  void raise_level(keyspace::Level level) override { storage_.raise_level(level); }
  [[nodiscard]] Bytes read(Position position) const override { return storage_.read(position); }
  Bytes try_read(Position position) override { return storage_.fetch(position); }
  std::unique_ptr<keyspace::Archive> archive(const std::string& name, bool is_loss) override {
    return lost_.archive(name, is_loss);
  }
  void discard_spare_archives() override { lost_.discard_spares(); }
  [[nodiscard]] Position end() const override { return storage_.end(); }

  void poll() override { storage_.poll(); }
  [[nodiscard]] Position durable() const override { return storage_.durable(); }
  [[nodiscard]] std::uint64_t unsynced_bytes() const override { return storage_.unsynced_bytes(); }
  [[nodiscard]] std::uint64_t appended_bytes() const override { return storage_.appended_bytes(); }
  [[nodiscard]] const std::optional<std::string>& failure() const override {
    return storage_.failure();
  }
  [[nodiscard]] bool is_damaged() const override { return storage_.is_corrupt(); }
  void discard_unsynced() override { storage_.discard_unsynced(); }
  bool reopen() override;

  void begin_checkpoint() override { writer().begin(); }
  bool has_room_for_chunk() override { return writer().has_room(); }
  void add_chunk(std::string chunk) override { writer().add(std::move(chunk)); }
  void commit_checkpoint(replication::Replica::Closing closing) override;
  void drop_entries_before(Position position) override { writer().drop_entries_before(position); }
  std::optional<Outcome> take_outcome() override;

 private:
  storage::CheckpointWriter& writer() { return *storage_.checkpoints(); }

  storage::Storage storage_;
  LostFolder lost_;
  std::function<void()> while_loading_;
  std::unique_ptr<keyspace::PageStore> tombstones_;
  std::unique_ptr<keyspace::PageStore> expired_;
};

}  // namespace joinery::server
