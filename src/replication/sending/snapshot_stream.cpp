#include "replication/sending/snapshot_stream.hpp"

namespace joinery::replication {

SnapshotStream::SnapshotStream(Site& site)
    : site_(site),
      snapshot_(site.keyspace, site.settings.chunk_bytes),
      snapshots_loaded_(site.ledger.snapshots()) {
  site.ledger.seal();
  copied_ = site.ledger.applied();
  site.streams.insert(&copied_);
}

std::optional<std::string> SnapshotStream::next_entry() {
  Ledger& ledger = site_.ledger;
  has_failed_ |= ledger.snapshots() != snapshots_loaded_;
  if (has_failed_ || is_done_) return std::nullopt;
  if (!end_) {
    if (const auto chunk = snapshot_.next_chunk()) return chunk_of(*chunk);
    ledger.seal();
    end_ = {site_.keyspace.clock().time(), ledger.history()};
    extent_ = site_.journal.end();
  }
  if (!has_begun_) return chunk_of(keyspace::DeltaWriter().take());

  if (const auto next = ledger.index().next(copied_, end_->history.applied)) {
    has_failed_ = next->location == nullptr;
    if (has_failed_) return std::nullopt;
    const auto entry = site_.journal.read(next->location->position);
    const auto batch = std::get<Batch>(read_entry(*entry));
    raise(copied_, batch.writer, batch.head);
    return chunk_of(batch.deltas.bytes);
  }
  // The chunks may hold writes that a crash would take back.
  if (ledger.durable_extent() < extent_) return std::nullopt;
  is_done_ = true;
  return entry_bytes(*end_);
}

std::string SnapshotStream::chunk_of(std::string_view deltas) {
  return entry_bytes(Chunk{!std::exchange(has_begun_, true), {deltas}});
}

}  // namespace joinery::replication
