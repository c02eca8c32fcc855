#pragma once

#include "storage/checkpoint_writer.hpp"
#include "storage/folder.hpp"
#include "storage/journal_reader.hpp"
#include "storage/journal_writer.hpp"

#include <deque>

namespace joinery::storage {

/// A node's journal and checkpoints, for the one thread that runs commands. Only loading, `read`
/// of an old entry and `reopen` wait for the disk.
class Storage {
 public:
  struct Options {
    std::filesystem::path folder;
    Identity identity;
    std::chrono::microseconds pause{};  ///< Before each sync.
    rocksdb::Env* env = nullptr;        ///< The file system, if not the real one.
  };

  /// Is shown the last checkpoint, and then the journal in order.
  struct Loader {
    std::function<void(std::string_view header)> header;
    std::function<void(std::string_view chunk)> chunk;
    /// An entry from before the checkpoint began is only there for peers.
    std::function<void(Position, std::string_view entry, bool is_in_checkpoint)> entry;
  };

  /// Throws `StorageError`. `wake` is called, on another thread, when `poll` has something new.
  Storage(Options options, std::function<void()> wake);

  /// Opens a folder that has an identity, only to load it.
  explicit Storage(const std::filesystem::path& folder) : folder_(folder) {}

  [[nodiscard]] const Folder& folder() const { return folder_; }

  /// Shows the loader one more record of all that is durable, and returns whether any may be left.
  /// Once it has returned false, entries may be appended, and another call loads again from the
  /// start. Throws `Corruption`, which names the file, for any damage, and `StorageError` if the
  /// disk cannot be read.
  ///
  /// Only the last call changes any file. If the disk takes no writes, it sets `failure` itself.
  bool load_next(const Loader& loader);

  /// All of that at once.
  void load(const Loader& loader);

  /// Takes the news from the other threads.
  void poll();

  /// Makes all that was appended durable, and stops. Throws `StorageError` if it cannot.
  void close();

  Position append(Bytes entry);

  /// Marks the folder as of this level, and waits for the disk. If that fails, so does the journal,
  /// and no later entry is stored until a `reopen` has marked it.
  void raise_level(keyspace::Level level);

  /// Waits for the disk if the entry is not in memory. Throws `StorageError`.
  [[nodiscard]] Bytes read(Position position) const;

  /// The entry if it is in memory. Otherwise null: it is read on another thread, which calls
  /// `wake`, and it can be fetched after the next `poll`. It does not throw. If the read fails, the
  /// result stays null and `poll` makes that the `failure`.
  Bytes fetch(Position position);

  [[nodiscard]] Position end() const { return recent_from_ + recent_.size(); }
  [[nodiscard]] Position durable() const { return state_.durable; }
  [[nodiscard]] const JournalWriter::State& state() const { return state_; }
  [[nodiscard]] std::size_t unsynced_bytes() const { return unsynced_bytes_; }

  /// All that has been appended, and what there was to replay at the start.
  [[nodiscard]] std::uint64_t appended_bytes() const { return appended_bytes_; }

  /// Why the journal cannot be written. Until `reopen`, entries only wait in memory.
  [[nodiscard]] const std::optional<std::string>& failure() const { return state_.failure; }

  /// The failure is a damaged file that a compaction, a `fetch` or a `reopen` has met, so memory
  /// may hold the only whole copy: do not load again. It stays until the process ends. If the disk
  /// works, all that was appended is durable, and `append` now waits until its entry is too.
  [[nodiscard]] bool is_corrupt() const { return corruption_.has_value(); }

  /// After a failure: forgets the entries that wait.
  void discard_unsynced();

  /// After a failure: tries the disk again, with the entries that wait. Throws `StorageError`.
  void reopen();

  /// Null after a failure.
  CheckpointWriter* checkpoints() { return failure() ? nullptr : checkpoints_.get(); }

  /// The one that was last loaded.
  [[nodiscard]] const Checkpoint& loaded_checkpoint() const { return loaded_; }

  /// What the last load could not check, if anything, as a sentence.
  [[nodiscard]] std::optional<std::string_view> doubt() const;

 private:
  // How far a load has come.
  struct Loading {
    Loading(const Store& store, const Checkpoint& checkpoint)
        : entries(store, 0),
          unverified(store.tables_beside(checkpoint)),
          next_entry(checkpoint.replay_from) {}

    Store::Entries entries;
    std::vector<std::filesystem::path> unverified;
    Position next_entry;
    std::uint64_t next_chunk = 0;
  };

  void mark_level();
  void open_to_read();
  void open_to_write();
  void start_writing();
  void take_progress();
  void note_corruption(std::string_view cause);
  void load_record(const Loader& loader);
  void start_threads();
  void stop_threads();
  void begin_load(const Loader& loader);
  bool replay_next(const Loader& loader);
  void end_load();

  Options options_;
  std::function<void()> wake_;
  Folder folder_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<JournalWriter> journal_;
  std::unique_ptr<CheckpointWriter> checkpoints_;
  std::unique_ptr<JournalReader> reader_;
  keyspace::Level level_ = keyspace::Level::one;  // That the folder has to be marked with.
  std::optional<std::string> own_failure_;        // One that the journal's thread has not met.
  std::optional<std::string> read_damage_;
  std::optional<std::string> corruption_;
  bool has_been_writable_ = false;
  bool is_end_known_ = true;
  std::optional<Loading> loading_;
  JournalWriter::State state_;
  Checkpoint loaded_;

  std::deque<Bytes> recent_;  // All that is not durable, and a little that is.
  Position recent_from_ = 0;
  std::size_t recent_bytes_ = 0;
  std::size_t unsynced_bytes_ = 0;
  std::uint64_t appended_bytes_ = 0;
};

}  // namespace joinery::storage
