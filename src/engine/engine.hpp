#pragma once

#include "engine/checkpoints.hpp"
#include "engine/memory_limit.hpp"
#include "engine/wall_clock.hpp"

namespace joinery::engine {

struct Settings {
  replication::Settings replication;
  keyspace::ClockMode clock_mode = keyspace::ClockMode::hybrid;
  bool syncs_always = true;      ///< No reply leaves before what it tells of is durable.
  std::uint64_t max_memory = 0;  ///< 0 for no limit.
  keyspace::EvictionPolicy eviction;
  std::uint64_t max_dormant = std::uint64_t{1} << 30U;  ///< Bytes of expired keys on disk.
  std::size_t slice = keyspace::Keyspace::kSlice;
  CheckpointSlack checkpoint_slack;
};

/// What a command does to the data.
enum class Access : std::uint8_t {
  read,
  probe,  ///< Nothing, but it is refused whenever writes are.
  write,
  grow,
};

/// One member's data, and all that it decides about them: what to refuse, when to expire and to
/// checkpoint, what time it is, and what to do when the disk fails. It does no I/O and reads no
/// clock, so the server and the simulator run the same code.
class Engine {
 public:
  /// The disk must outlive it. `new_run` gives a random id each time that the disk is loaded.
  Engine(Settings settings, Disk& disk, std::uint64_t seed,
         std::function<replication::RunId()> new_run);

  /// Reads the disk. Set the time first. Throws what the disk and `Replica::start` throw.
  void load();
  [[nodiscard]] bool is_loading() const { return is_loading_; }

  /// Writes its last entries.
  void stop();

  keyspace::Keyspace& keyspace() { return keyspace_; }
  [[nodiscard]] const keyspace::Keyspace& keyspace() const { return keyspace_; }
  replication::Replica& replica() { return *replica_; }
  Checkpoints& checkpoints() { return *checkpoints_; }

  /// Takes those that may change while it runs: the limits on memory and disk, and the eviction
  /// policy.
  void set_limits(const Settings& settings);

  /// For the log.
  std::vector<replication::Notice> take_notices();

  // Time.

  /// Takes a reading of the wall clock, and one of a steady clock.
  void set_time(Nanoseconds wall, Nanoseconds steady);
  [[nodiscard]] Milliseconds steady_time() const { return steady_time_; }

  /// What `set_time` would make the keyspace's time.
  [[nodiscard]] Nanoseconds time_at(Nanoseconds wall, Nanoseconds steady) const {
    return WallClock(wall_clock_).follow(wall, steady);
  }

  // Each turn.

  /// Returns true if the disk has just failed. The caller then closes every link, fails the replies
  /// that are held, and calls `recover`, which may load the disk again.
  bool poll_disk();
  void recover();

  /// Does a slice of each background job. Returns whether there is more to do at once.
  bool work();
  /// The same, of only the jobs that clients may be waiting for.
  bool work_on_keys();

  // Commands.

  /// The error for such a command, if it cannot run now.
  std::optional<std::string> refusal(Access access);

  /// The error for a write while the disk fails.
  [[nodiscard]] std::optional<std::string> disk_error() const;

  /// How many writes have been refused, for memory or for the disk.
  [[nodiscard]] std::uint64_t refused_writes() const { return refused_writes_; }

  /// The disk is so far behind, or memory so short, that nothing more should be written for the
  /// moment.
  [[nodiscard]] bool is_congested() const {
    return (disk_.unsynced_bytes() > kMaxUnsynced || memory_.room() == MemoryLimit::Room::coming) &&
           !disk_.failure();
  }

  /// Call it after each command that may have written, and not inside a transaction or a script. It
  /// may evict.
  void after_write() {
    if (memory_.is_near() || (memory_.is_behind() && ++writes_ % kWritesPerSlice == 0) ||
        memory_.room() != MemoryLimit::Room::enough)
      make_room();
  }

  // Batches.

  [[nodiscard]] bool syncs_always() const { return settings_.syncs_always; }
  bool has_open_batch() { return !keyspace_.batch().empty(); }

  /// How much of the journal has to be durable before what can be read now may be told.
  Position visible_extent() {
    return disk_.failure() ? 0 : disk_.end() + (has_open_batch() ? 1 : 0);
  }
  [[nodiscard]] Position durable_extent() const { return disk_.durable(); }

  std::uint64_t last_batch() { return replica_->ledger().last_batch(); }

  /// Sends the open batch to the disk, if there is one.
  void seal();

  /// Whether clients are waiting for the last that `seal` sent.
  [[nodiscard]] bool is_syncing() const {
    return syncs_always() && disk_.durable() < sealed_extent_;
  }

  /// Keeps one turn's batch from growing without bound. Not inside a command.
  void seal_large_batch();

 private:
  static constexpr std::size_t kMaxUnsynced = std::size_t{32} << 20U;
  static constexpr std::size_t kWritesPerSlice = 128;

  void begin_afresh();
  void read_disk();
  void review_clock(Nanoseconds wall, Nanoseconds steady);
  [[nodiscard]] bool do_peers_confirm(Milliseconds step) const;
  void note_disk_failure();
  void try_disk_again();
  [[nodiscard]] MemoryLimit::Outlook outlook() const;
  bool make_room();
  void make_room_while_loading();
  std::optional<std::string> memory_error();
  void review_memory();
  void inform(std::string text) { notices_.push_back({false, std::move(text)}); }
  void warn(std::string text) { notices_.push_back({true, std::move(text)}); }

  Settings settings_;
  Disk& disk_;
  std::function<replication::RunId()> new_run_;
  keyspace::Keyspace keyspace_;
  MemoryLimit memory_{keyspace_, 0};
  std::unique_ptr<replication::Replica> replica_;
  std::unique_ptr<Checkpoints> checkpoints_;
  std::vector<replication::Notice> notices_;
  bool is_loading_ = true;
  Position sealed_extent_ = 0;

  std::uint64_t writes_ = 0;
  std::uint64_t refused_writes_ = 0;
  std::uint64_t logged_drops_ = 0;
  // When each of these may next be logged.
  Milliseconds next_refusal_warning_ = 0;
  Milliseconds next_paging_warning_ = 0;
  Milliseconds next_drop_warning_ = 0;

  WallClock wall_clock_;
  Milliseconds steady_time_ = 0;
  Milliseconds clock_reviewed_at_ = 0;
  bool has_warned_of_clock_ = false;

  Milliseconds next_retry_ = 0;
  Milliseconds retry_interval_ = 0;
};

}  // namespace joinery::engine
