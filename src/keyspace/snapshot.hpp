#pragma once

#include "keyspace/keyspace.hpp"

#include <string>
#include <vector>

namespace joinery::keyspace {

/// Lists a keyspace's cells a chunk at a time, while writes go on.
///
/// It is of no one instant. Merged with every batch made since it began, it gives the keyspace.
///
/// It reads memory, and then the pages that are on disk when it has finished that. A page that
/// comes back in between might be in neither, so it is added as it comes. So is a draft.
class Snapshot {
 public:
  /// A chunk passes this size by at most one cell, and twice its key.
  /// With a test, it has only those keys, and no drafts.
  Snapshot(Keyspace& keyspace, std::size_t chunk_bytes, KeyTest keys = {});

  /// A list of deltas. Nothing after the last, or while it waits for the disk. Wait while the
  /// keyspace `is_merging`, or this finishes that at once.
  std::optional<std::string> next_chunk();

  /// For use in its place: looks at a slice of cells, and gives all that it has found. So what it
  /// gives from memory is never out of date. It finishes no merge.
  std::deque<std::string> next_slice();
  [[nodiscard]] bool waits_for_disk() const { return waits_for_disk_; }

  [[nodiscard]] bool is_done() const {
    return !has_cells_left() && full_.empty() && chunk_.empty();
  }

 private:
  // A collection too large for one step.
  struct Unfinished {
    Db db;
    std::string key;
    Kind kind;
    CellCursor cursor;
  };

  [[nodiscard]] bool has_cells_left() const;
  bool step();
  void scan_memory();
  void add_from_page();
  void add(Db db, std::string_view key, Place place, const State& state);
  void add_key(Record record);
  bool add_elements(Db db, std::string_view key, std::uint64_t epoch, const Collection& collection,
                    CellCursor& cursor);
  bool go_on_with(Unfinished& unfinished);
  void add_draft();

  Keyspace& keyspace_;
  Contents& contents_;
  std::size_t chunk_bytes_;
  KeyTest keys_;
  bool waits_for_disk_ = false;
  std::deque<std::string> full_;
  DeltaWriter chunk_;
  Db db_ = 0;
  Cursor cursor_ = 0;
  std::vector<Unfinished> unfinished_;

  std::shared_ptr<std::deque<Pager::SharedPage>> returned_;  // Null once memory has been read.
  std::shared_ptr<Drafts::Copies> drafts_;                   // The same.
  std::vector<std::unique_ptr<PageStore::Scan>> scans_;
  std::deque<Pager::SharedPage> pages_;
  std::optional<PageReader> reader_;  // Of the first of them.
};

}  // namespace joinery::keyspace
