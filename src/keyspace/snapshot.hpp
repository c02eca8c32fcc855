#pragma once

#include "keyspace/keyspace.hpp"

#include <string>
#include <vector>

namespace joinery::keyspace {

/// Lists a keyspace's cells a chunk at a time, while writes go on.
///
/// It is of no one instant. Merged with every batch made since it began, it gives the keyspace.
class Snapshot {
 public:
  /// A chunk passes this size by at most one cell, and twice its key.
  Snapshot(Keyspace& keyspace, std::size_t chunk_bytes)
      : keyspace_(keyspace), contents_(keyspace.contents_), chunk_bytes_(chunk_bytes) {}

  /// A list of deltas, or nothing after the last. Wait while the keyspace `is_merging`, or this
  /// finishes that at once.
  std::optional<std::string> next_chunk();

 private:
  // A collection too large for one step.
  struct Unfinished {
    Db db;
    std::string key;
    Kind kind;
    Cursor cursor;
  };

  void add(Db db, std::string_view key, Place place, const State& state);
  void add_key(Record record);
  Cursor add_elements(Db db, std::string_view key, std::uint64_t epoch,
                      const Collection& collection, Cursor from);
  void go_on_with(Unfinished& unfinished);

  Keyspace& keyspace_;
  Contents& contents_;
  std::size_t chunk_bytes_;
  std::deque<std::string> full_;
  DeltaWriter chunk_;
  Db db_ = 0;
  Cursor cursor_ = 0;
  std::vector<Unfinished> unfinished_;
};

}  // namespace joinery::keyspace
