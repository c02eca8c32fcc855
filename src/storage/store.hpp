#pragma once

#include "keyspace/position.hpp"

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

using keyspace::Position;
using Bytes = std::shared_ptr<const std::string>;

/// What closes a checkpoint's chunks.
struct Checkpoint {
  std::uint64_t number = 0;  ///< 0 is the empty one with which every store begins.
  Position replay_from = 0;
  Position replay_to = 0;  ///< The chunks may hold a part of any entry before this.
  std::uint64_t chunks = 0;
  std::uint64_t bytes = 0;
  std::string header;
};

/// The journal and the checkpoints, as opaque records in RocksDB. Each call blocks, and throws
/// `StorageError` if it fails. Several threads may call at once.
class Store {
 public:
  enum class Access : std::uint8_t { read, write, create };

  /// `env` is the file system; null is the real one.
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
  void drop(rocksdb::ColumnFamilyHandle* family, const std::string& end);
  [[nodiscard]] std::string new_checkpoint_path() const { return path_ / "checkpoint.new"; }

  std::filesystem::path path_;
  std::unique_ptr<rocksdb::DB> db_;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> journal_;
  std::unique_ptr<rocksdb::ColumnFamilyHandle> checkpoints_;
};

}  // namespace joinery::storage
