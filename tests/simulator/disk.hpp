#pragma once

#include "engine/disk.hpp"
#include "simulator/pages.hpp"

#include <map>
#include <set>

namespace joinery::simulator {

using replication::Position;

/// A data folder in memory, which syncs and writes chunks only when told to. A copy is a backup.
class Disk final : public engine::Disk {
 public:
  void sync(Position extent) {
    if (!failure_) durable_ = std::max(durable_, extent);
  }

  /// Lets the checkpoint under way take this many more steps.
  void allow_chunks(std::size_t count) { allowed_chunks_ = count; }

  /// The engine finds out at its next poll.
  void fail() { is_about_to_fail_ = true; }

  /// The entries since the last call.
  std::vector<Bytes> take_appended() { return std::exchange(appended_, {}); }

  /// As a crash leaves it.
  void lose_unsynced();

  Checkpoint load(keyspace::Keyspace& keyspace, replication::Ledger& ledger,
                  const std::function<void()>& make_room) override;
  keyspace::PageStores page_stores() override { return {&tombstones, &expired}; }

  Position append(Bytes entry) override;
  void raise_level(keyspace::Level level) override { level_ = level; }
  [[nodiscard]] keyspace::Level level() const { return level_; }
  [[nodiscard]] Bytes read(Position position) const override;
  Bytes try_read(Position position) override;
  [[nodiscard]] Position end() const override { return end_; }

  void poll() override;
  [[nodiscard]] Position durable() const override { return durable_; }
  [[nodiscard]] std::uint64_t unsynced_bytes() const override { return 0; }
  [[nodiscard]] std::uint64_t appended_bytes() const override { return appended_bytes_; }
  [[nodiscard]] const std::optional<std::string>& failure() const override { return failure_; }
  [[nodiscard]] bool is_damaged() const override { return false; }
  void discard_unsynced() override;
  bool reopen() override;

  void begin_checkpoint() override { draft_.clear(); }
  bool has_room_for_chunk() override;
  void add_chunk(std::string chunk) override { draft_.push_back(std::move(chunk)); }
  void commit_checkpoint(replication::Replica::Closing closing) override;
  void drop_entries_before(Position position) override;
  std::optional<Outcome> take_outcome() override { return std::exchange(outcome_, {}); }

  Pages tombstones;
  Pages expired;

  bool has_late_reads = true;  ///< Every third entry that is asked for comes a turn later.

 private:
  [[nodiscard]] Checkpoint last_checkpoint() const;

  std::map<Position, Bytes> entries_;
  std::vector<Bytes> appended_;
  std::set<Position> late_;
  std::uint64_t reads_ = 0;
  keyspace::Level level_ = keyspace::Level::one;
  Position end_ = 0;
  Position durable_ = 0;
  std::uint64_t appended_bytes_ = 0;
  bool is_about_to_fail_ = false;
  std::optional<std::string> failure_;

  std::size_t allowed_chunks_ = 0;
  std::vector<std::string> draft_;
  std::vector<std::string> chunks_;
  replication::Replica::Closing closing_{};
  Outcome outcome_;
};

}  // namespace joinery::simulator
