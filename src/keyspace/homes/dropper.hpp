#pragma once

#include "keyspace/snapshot.hpp"

namespace joinery::keyspace {

/// Takes some keys out of memory and off the disk, and leaves no tombstone. That is for a copy of a
/// home's keys that has turned out to be wrong. Nothing may write to them meanwhile.
class Dropper {
 public:
  /// It first gives their cells to the archive, if there is one.
  Dropper(Keyspace& keyspace, KeyTest keys, std::unique_ptr<Archive> archive);

  /// Does a slice. Returns false if it waits for the disk.
  bool step();
  [[nodiscard]] bool is_done() const { return stage_ == Stage::done; }

 private:
  enum class Stage : std::uint8_t { archiving, memory, expired, tombstones, done };

  bool archive_chunk();
  void drop_from_memory();
  bool drop_pages(Shelf& shelf);
  void drop(Db db, std::string_view key);
  void next_stage() { stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1); }

  Contents& contents_;
  Pager& pager_;
  KeyTest keys_;
  Stage stage_ = Stage::memory;
  std::unique_ptr<Archive> archive_;
  std::optional<Snapshot> cells_;
  Db db_ = 0;
  Cursor cursor_ = 0;
  std::optional<Sweep> sweep_;
};

}  // namespace joinery::keyspace
