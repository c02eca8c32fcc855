#pragma once

#include "storage/durable_mark.hpp"
#include "storage/keys.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class Env;
class Iterator;
class SstFileWriter;
}  // namespace rocksdb

namespace joinery::storage {

using Bytes = std::shared_ptr<const std::string>;

/// The journal and the checkpoints, as opaque records in RocksDB. Each call blocks, and throws
/// `Corruption` if a file is damaged or missing, or `StorageError` if the disk fails. Several
/// threads may call at once.
class Store {
 public:
  enum class Access : std::uint8_t { read, write, create };

  /// `env` is the file system; null is the real one. Opening to write deletes whatever RocksDB does
  /// not know or takes for a crash's leavings, so first open it to read, and see that it is whole.
  Store(std::filesystem::path path, Access access, rocksdb::Env* env);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// All or none are durable when it returns.
  void append(Position first, std::span<const Bytes> entries);

  /// Where the next entry goes.
  [[nodiscard]] Position end() const;

  [[nodiscard]] std::string entry(Position position) const;
  void drop_entries_before(Position position);
  void drop_entries_from(Position position);

  [[nodiscard]] Checkpoint last_checkpoint() const;
  [[nodiscard]] std::string chunk(const Checkpoint& checkpoint, std::uint64_t index) const;
  void drop_checkpoints_before(std::uint64_t number);

  /// Moves the journal's newest entries from RocksDB's log to its tables. There, damage cannot be
  /// mistaken for a write that a crash cut short.
  void flush();

  /// The tables' files, but for the one that holds this checkpoint.
  [[nodiscard]] std::vector<std::filesystem::path> tables_beside(
      const Checkpoint& checkpoint) const;

  /// Checks every block, even those whose records have been dropped.
  static void verify_table(const std::filesystem::path& table, rocksdb::Env* env);

  /// The first damage that a compaction has met, or that was noted. Entries can still be appended.
  /// Neither call blocks.
  [[nodiscard]] std::optional<std::string> damage() const;
  void note_damage(std::string cause);

  /// Or they would meet the same damage each second.
  void stop_compactions();

  /// Throws unless the disk takes a file of some size.
  static void probe(const std::filesystem::path& path, rocksdb::Env* env);

  /// A pass over the journal, in order. It must not outlive the store.
  class Entries {
   public:
    Entries(const Store& store, Position from);
    Entries(const Entries&) = delete;
    Entries& operator=(const Entries&) = delete;
    ~Entries();

    /// Moves to the first entry, and then to each next. Returns false at the end. It passes over a
    /// position only if the store really has no such entry.
    bool next();
    [[nodiscard]] Position position() const { return expected_ - 1; }
    [[nodiscard]] std::string_view bytes() const;

   private:
    void require_absent(Position position) const;

    const Store& store_;
    std::unique_ptr<rocksdb::Iterator> records_;
    Position expected_;
    bool has_begun_ = false;
  };

  /// A checkpoint being written. It counts for nothing until it is committed.
  class CheckpointFile {
   public:
    CheckpointFile(Store& store, std::uint64_t number);
    CheckpointFile(const CheckpointFile&) = delete;
    CheckpointFile& operator=(const CheckpointFile&) = delete;
    ~CheckpointFile();

    void add(std::string_view chunk);
    Checkpoint commit(Position replay_from, Position replay_to, std::string header);

   private:
    Store& store_;
    std::unique_ptr<rocksdb::SstFileWriter> file_;
    Checkpoint checkpoint_;
  };

 private:
  class DamageListener;

  void drop(rocksdb::ColumnFamilyHandle* family, const std::string& end);
  [[nodiscard]] std::string new_checkpoint_path() const { return path_ / "checkpoint.new"; }

  std::filesystem::path path_;
  std::shared_ptr<DamageListener> listener_;
  std::vector<std::unique_ptr<rocksdb::Env>> envs_;  // Each is a view of the one before.
  std::optional<DurableMark> mark_;
  std::unique_ptr<rocksdb::DB> db_;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> journal_;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> checkpoints_;
};

}  // namespace joinery::storage
