#include "replication/sending/snapshot_stream.hpp"

namespace joinery::replication {
namespace {

const VersionVector& seal_and_list(Ledger& ledger) {
  ledger.seal();
  return ledger.applied();
}

}  // namespace

SnapshotStream::SnapshotStream(Core& core)
    : core_(core),
      cells_(core.env.keyspace(), core.env.settings().chunk_bytes),
      pin_(core.retention, seal_and_list(core.ledger)),
      snapshots_taken_(core.ledger.snapshots()),
      voidings_(core.ledger.voidings()),
      level_(core.ledger.level()) {}

std::optional<std::string> SnapshotStream::next_entry() {
  is_outdated_ |= core_.ledger.level() != level_ ||
                  (state_ == State::scanning && core_.ledger.voidings() != voidings_);
  if (is_outdated_ || core_.ledger.snapshots() != snapshots_taken_) state_ = State::superseded;
  if (state_ == State::scanning) {
    if (auto chunk = scan()) return chunk;
  }
  return state_ == State::replaying ? replay() : std::nullopt;
}

std::optional<std::string> SnapshotStream::scan() {
  if (core_.env.keyspace().is_merging()) return std::nullopt;
  if (const auto deltas = cells_.next_chunk()) return chunk_of(*deltas);
  if (!cells_.is_done()) return std::nullopt;
  core_.ledger.seal();
  end_ = {core_.env.keyspace().clock().time(), core_.ledger.history()};
  homes_ = core_.ledger.homes().state();
  extent_ = core_.ledger.journal_end();
  state_ = State::replaying;
  if (has_given_chunk_) return std::nullopt;
  return chunk_of(keyspace::DeltaWriter().take());  // Even an empty snapshot has a first chunk.
}

std::optional<std::string> SnapshotStream::replay() {
  Ledger& ledger = core_.ledger;
  if (const auto next = ledger.index().next(pin_.copied(), end_.history.applied)) {
    if (next->location == nullptr) {
      state_ = State::overrun;
      return std::nullopt;
    }
    const Journal::Bytes entry = ledger.try_read(next->location->position);
    if (entry == nullptr) return std::nullopt;
    const auto batch = std::get<Batch>(read_entry(*entry));
    invariant(batch.writer == next->writer && batch.head.number == next->number,
              "the index points at the batch that it names");
    pin_.note_copied(batch.writer, batch.head);
    return chunk_of(batch.deltas.bytes);
  }
  // The chunks may hold writes that a crash would take back.
  if (ledger.durable_extent() < extent_ && !includes_unsynced_) return std::nullopt;
  state_ = State::done;
  return entry_bytes(level_, end_, homes_);
}

std::string SnapshotStream::chunk_of(std::string_view deltas) {
  pin_.note_sent(deltas.size());
  return entry_bytes(level_, Chunk{!std::exchange(has_given_chunk_, true), {deltas}});
}

VersionVector SnapshotStream::hand_over_to(const std::string& peer) {
  invariant(is_done(), "only a whole snapshot is handed over");
  pin_.hand_over_to(peer);
  return pin_.copied();
}

}  // namespace joinery::replication
