#pragma once

#include "commands/command_log.hpp"
#include "commands/scripts.hpp"
#include "keyspace/wall_clock.hpp"
#include "server/checkpoints.hpp"
#include "server/options.hpp"

namespace joinery::server {

/// As `INFO` gives it.
std::string run_text(replication::RunId run);

/// The data: a keyspace, its replica and its storage, and what to do when the disk fails.
class Node final : private replication::Journal {
 public:
  /// Locks the data folder. `wake` is called, on any thread, when `poll_disk` has news.
  Node(const Options& options, std::function<void()> wake, rocksdb::Env* env = nullptr);

  /// Reads the data folder. Throws `StorageError`.
  void load();

  /// Makes every write durable. Throws `StorageError` if it cannot.
  void close();

  [[nodiscard]] const Options& options() const { return options_; }
  keyspace::Keyspace& keyspace() { return keyspace_; }
  replication::Replica& replica() { return *replica_; }
  Checkpoints& checkpoints() { return *checkpoints_; }
  [[nodiscard]] const storage::Storage& storage() const { return storage_; }

  /// While a script is only interrupted, the keyspace's time stands still and its batch stays open.
  void set_busy(bool is_busy) { is_busy_ = is_busy; }
  [[nodiscard]] bool is_busy() const { return is_busy_; }

  void read_clocks();
  keyspace::Nanoseconds wall_time();
  [[nodiscard]] Milliseconds steady_time() const { return steady_time_; }

  /// Returns true if the disk has just failed. The caller then closes every link, fails the replies
  /// that are held, and calls `recover`.
  bool poll_disk();
  void recover();

  /// The error for a write while the disk fails.
  [[nodiscard]] std::optional<std::string> disk_error() const;

  /// Does a little of the background work. Returns whether there is more to do at once.
  bool step();

  /// The error for a command with these traits, if such cannot run now.
  std::optional<std::string> refusal(unsigned traits);

  // As `commands::Host` describes them.
  // NOLINTBEGIN(readability-convert-member-functions-to-static)
  [[nodiscard]] bool has_held_keys() const { return false; }
  bool must_wait(keyspace::Db /*db*/, std::optional<std::string_view> /*key*/) { return false; }
  [[nodiscard]] std::uint64_t release_count() const { return 0; }
  // NOLINTEND(readability-convert-member-functions-to-static)

  /// The disk is so far behind that nothing more should be written for the moment.
  [[nodiscard]] bool is_congested() const {
    return storage_.unsynced_bytes() > kMaxUnsynced && !storage_.failure();
  }

  [[nodiscard]] bool syncs_always() const { return syncs_always_; }
  bool has_open_batch() { return !keyspace_.batch().empty(); }

  /// How much of the journal has to be durable before what can be read now may be told.
  Position visible_extent() {
    return storage_.failure() ? 0 : storage_.end() + (has_open_batch() ? 1 : 0);
  }
  [[nodiscard]] Position durable_extent() const { return storage_.durable(); }

  /// The number of the batch that has this node's last write.
  std::uint64_t last_batch();

  /// Sends the open batch to the disk, if there is one.
  void seal();

  /// Whether clients are waiting for the last that `seal` sent.
  [[nodiscard]] bool is_syncing() const {
    return syncs_always_ && storage_.durable() < sealed_extent_;
  }

  /// Keeps one turn's batch from growing without bound. Not inside a command.
  void seal_large_batch();

  commands::CommandLog& command_log() { return command_log_; }
  commands::Scripts& scripts() { return scripts_; }

 private:
  static constexpr std::size_t kMaxUnsynced = std::size_t{32} << 20U;

  Position append(std::string entry) override { return storage_.append(std::move(entry)); }
  [[nodiscard]] storage::Bytes read(Position position) const override {
    return storage_.read(position);
  }
  storage::Bytes try_read(Position position) override { return storage_.fetch(position); }
  [[nodiscard]] Position end() const override { return storage_.end(); }

  [[nodiscard]] bool is_short_of_memory() const;
  void try_disk_again();

  const Options& options_;
  bool syncs_always_;
  keyspace::WallClock wall_clock_;
  Milliseconds steady_time_ = 0;
  bool has_clock_jumped_ = false;
  bool is_busy_ = false;
  Position sealed_extent_ = 0;

  keyspace::Keyspace keyspace_;
  storage::Storage storage_;
  std::unique_ptr<replication::Replica> replica_;
  std::unique_ptr<Checkpoints> checkpoints_;

  Milliseconds next_retry_ = 0;
  Milliseconds retry_interval_ = 0;
  commands::CommandLog command_log_{std::chrono::microseconds(options_.slowlog_micros)};
  commands::Scripts scripts_{std::chrono::milliseconds(options_.max_script_millis)};
};

}  // namespace joinery::server
