#pragma once

#include "keyspace/open_batch.hpp"
#include "keyspace/paging/pager.hpp"

namespace joinery::keyspace {

/// Deletes every key of a database at one instant, without a pause.
///
/// A flush is a deletion of each key, all in one batch. There are three steps:
/// 1. The keys are listed in slices, while clients go on. `StoredKey` adds those that appear.
/// Before that, `Sweeper` deletes the expired keys that are on disk, in batches of their own.
/// 2. The list gets its stamp and joins the open batch, and the live keys are taken out of sight.
/// 3. They become tombstones in slices. One that is used first becomes one there and then.
class Flusher {
 public:
  Flusher(Contents& contents, OpenBatch& batch, Pager& pager)
      : contents_(contents), batch_(batch), pager_(pager) {}

  /// Whether `flush` would be quick now. If not, step 1 has begun.
  bool prepare(Db db, Milliseconds now);

  /// Begins step 1, unless it has begun.
  void begin(Db db) { doomed(db); }

  /// What `flush` would add to the batch. It does what is left of step 1. No key may be on disk.
  std::size_t bytes(Db db);

  /// Does step 2, after what is left of step 1.
  void flush(Db db);

  /// Whether step 3 is under way.
  [[nodiscard]] bool is_draining() const;
  void finish_draining();

  /// Does a slice of step 1 or 3, and returns whether there is more to do at once.
  bool work(Milliseconds now);

 private:
  Doomed& doomed(Db db);
  void list(Db db, std::size_t count);
  void drain(Db db);

  Contents& contents_;
  OpenBatch& batch_;
  Pager& pager_;
};

}  // namespace joinery::keyspace
