#include "replication/ledger/ledger.hpp"

namespace joinery::replication {

Ledger::Ledger(keyspace::Keyspace& keyspace, Journal& journal, std::string name, RunId run)
    : keyspace_(keyspace), journal_(journal), name_(std::move(name)), durable_{.run = run} {}

void Ledger::restore(std::string_view note) {
  CheckpointHeader restored = read_header(note);
  keyspace_.clock().observe({.time = restored.clock});
  history_ = std::move(restored.history);
  adopt(std::move(restored.state));
  acknowledge_now();
}

void Ledger::replay(Position position, std::string_view entry, bool is_in_checkpoint) {
  const Entry read = read_entry(entry);
  const auto* batch = std::get_if<Batch>(&read);
  if (batch != nullptr)
    index_.add(batch->writer, batch->head.number, position, entry.size(), keyspace_.now());
  if (is_in_checkpoint) return;

  if (batch != nullptr) {
    keyspace_.merge(batch->deltas.bytes);
    history_.add(*batch);
    raise(durable_.durable, batch->writer, batch->head);
    return;
  }
  if (const auto* state = std::get_if<MemberState>(&read)) adopt(*state);
  if (const auto* chunk = std::get_if<Chunk>(&read)) note_staged(*chunk, position);
  if (const auto* end = std::get_if<SnapshotEnd>(&read)) adopt(*end);
  while (is_loading_) load_chunk();
  acknowledge_now();
}

std::string Ledger::note() {
  seal();
  return header_bytes({keyspace_.clock().time(), history_, state_});
}

void Ledger::amend(MemberState state) {
  seal();
  const Position position = journal_.append(entry_bytes(state));
  adopt(std::move(state));
  acknowledge_when_durable(position);
}

void Ledger::adopt(MemberState state) {
  state_ = std::move(state);
  roster_digest_ = state_.roster.digest();
  peers_ = peers_in(state_.roster, name_);
  keyspace_.write_as(writer_for(name_, state_.generation));
}

void Ledger::begin_run() {
  start_ = number_in(applied(), writer()) + 1;
  write_batch(applied());
}

void Ledger::seal() {
  if (!keyspace_.batch().empty()) write_batch(std::nullopt);
}

void Ledger::write_batch(std::optional<VersionVector> basis) {
  const Batch batch{writer(), {number_in(applied(), writer()) + 1, run()}, std::move(basis)};
  append(batch, keyspace_.batch().take(entry_bytes(batch)));
}

// What was written here without seeing the batch goes first, so that it is in the acknowledgement.
Position Ledger::accept(const Batch& batch, std::string_view entry) {
  seal();
  keyspace_.merge(batch.deltas.bytes);
  return append(batch, std::string(entry));
}

Position Ledger::append(const Batch& batch, std::string entry) {
  const std::size_t size = entry.size();
  const Position position = journal_.append(std::move(entry));
  history_.add(batch);
  index_.add(batch.writer, batch.head.number, position, size, keyspace_.now());
  pending_.push_back({position, keyspace_.now(), roster_digest_, {{batch.writer, batch.head}}});
  return position;
}

void Ledger::stage(const Chunk& chunk, std::string_view entry) {
  seal();  // Whoever waits for the open batch takes it for the next entry.
  note_staged(chunk, journal_.append(std::string(entry)));
}

void Ledger::note_staged(const Chunk& chunk, Position position) {
  if (chunk.is_first) staged_.clear();
  staged_.push_back(position);
}

Position Ledger::commit(const SnapshotEnd& end, std::string_view entry) {
  seal();
  const Position position = journal_.append(std::string(entry));
  adopt(end);
  acknowledge_when_durable(position);
  return position;
}

void Ledger::adopt(const SnapshotEnd& end) {
  keyspace_.clock().observe({.time = end.clock});
  history_.add(end.history);
  state_.is_joining = false;
  is_loading_ = !staged_.empty();
  ++snapshots_;
}

void Ledger::load_chunk() {
  const auto entry = journal_.read(staged_.front());
  keyspace_.merge(std::get<Chunk>(read_entry(*entry)).deltas.bytes);
  staged_.pop_front();
  is_loading_ = !staged_.empty();
}

void Ledger::acknowledge_now() {
  durable_.roster = roster_digest_;
  durable_.durable = applied();
}

void Ledger::acknowledge_when_durable(Position position) {
  pending_.push_back(
      {position, keyspace_.now(), roster_digest_, {applied().begin(), applied().end()}});
}

void Ledger::set_durable(Position extent) {
  durable_extent_ = extent;
  for (; !pending_.empty() && pending_.front().position < extent; pending_.pop_front()) {
    const Pending& done = pending_.front();
    durable_time_ = done.time;
    durable_.roster = done.roster;
    for (const auto& [its_writer, head] : done.heads) raise(durable_.durable, its_writer, head);
  }
  if (number_in(durable_.durable, writer()) >= start_) durable_.start = start_;
}

Milliseconds Ledger::durable_time() const {
  return pending_.empty() && keyspace_.batch().empty() ? keyspace_.now() : durable_time_;
}

}  // namespace joinery::replication
