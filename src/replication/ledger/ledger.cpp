#include "replication/ledger/ledger.hpp"

namespace joinery::replication {
namespace {

std::string_view deltas_of_chunk(std::string_view entry) {
  return std::get<Chunk>(read_entry(entry)).deltas.bytes;
}

Journal::Bytes shared(std::string entry) {
  return std::make_shared<const std::string>(std::move(entry));
}

}  // namespace

Ledger::Ledger(keyspace::Keyspace& keyspace, Journal& journal, std::string name, RunId run)
    : keyspace_(keyspace), journal_(journal), name_(std::move(name)), durable_{.run = run} {
  keyspace_.set_level(Level::one);
}

void Ledger::restore(std::string_view header) {
  CheckpointHeader restored = read_header(header);
  observe_level(header);
  keyspace_.clock().observe({.time = restored.clock});
  history_ = std::move(restored.history);
  history_.drop_excess_runs();
  homes_ = HomeTable(home_state_of(header));
  adopt(std::move(restored.state));
  acknowledge_now();
}

void Ledger::replay(Position position, std::string_view entry, bool is_in_checkpoint) {
  const Entry read = read_entry(entry);
  observe_level(entry);
  const auto* batch = std::get_if<Batch>(&read);
  if (batch != nullptr)
    index_.add(batch->writer, batch->head.number, position, entry.size(), keyspace_.now());
  if (is_in_checkpoint) return;

  if (batch != nullptr) {
    keyspace_.merge(batch->deltas.bytes, void_keys_of(batch->writer));
    history_.add(*batch);
    take_note(*batch, home_note_of(entry));
    keyspace_.finish_merging();
    raise(durable_.durable, batch->writer, batch->head);
    return;
  }
  if (const auto* state = std::get_if<MemberState>(&read)) adopt(*state);
  if (const auto* chunk = std::get_if<Chunk>(&read)) note_staged(*chunk, position);
  if (const auto* end = std::get_if<SnapshotEnd>(&read)) adopt(*end, entry);
  for (; is_loading(); note_loaded())
    keyspace_.merge(deltas_of_chunk(*journal_.read(staged_.front())), void_in_snapshot_);
  acknowledge_now();
}

void Ledger::finish_replay(Level top_level) {
  const bool is_new = top_level > Level::one && state_.origin == 0 && is_of_new_cluster(applied());
  durable_.run = with_traits(run(), {top_level, is_new});
  drop_staged();  // The last run stopped in the middle of a snapshot.
  set_durable(journal_.end());
}

std::string Ledger::begin_checkpoint() {
  seal();
  abandoned_bytes_ = 0;
  return header_bytes(level(), {keyspace_.clock().time(), history_, state_}, homes_.state());
}

void Ledger::amend(MemberState state) {
  invariant(state_.generation == 0 || state.generation == state_.generation,
            "a member keeps its generation");
  invariant(state_.halted_by.empty() || !state.halted_by.empty(), "a halt is never undone");
  seal();
  const Position position = store(shared(entry_bytes(level(), state)));
  adopt(std::move(state));
  acknowledge_when_durable(position);
}

void Ledger::adopt(MemberState state) {
  if (roster_digest_ == 0 || state.roster != state_.roster) {
    roster_digest_ = state.roster.digest();
    peers_ = peers_in(state.roster, name_);
  }
  state_ = std::move(state);
  keyspace_.write_as(writer_for(name_, state_.generation));
  keyspace_.set_alone(peers_.empty() && !state_.is_joining);
}

void Ledger::raise_level(Level level) {
  seal();
  store(shared(entry_bytes(level, state_)));
}

void Ledger::raise_level_of_open_batch(Level level) {
  journal_.raise_level(level);
  keyspace_.set_level(level);
}

void Ledger::observe_level(std::string_view record) {
  keyspace_.set_level(std::max(level(), level_of(record)));
}

Position Ledger::store(Journal::Bytes entry) {
  if (const Level its_level = level_of(*entry); its_level > level()) {
    journal_.raise_level(its_level);
    keyspace_.set_level(its_level);
  }
  return journal_.append(std::move(entry));
}

void Ledger::begin_run() {
  invariant(!has_begun() && !state_.is_joining, "a run begins once, and not before a join ends");
  start_ = number_in(applied(), writer()) + 1;
  write_batch(applied());
}

void Ledger::seal() {
  if (!keyspace_.batch().empty()) write_batch(std::nullopt);
}

void Ledger::write_batch(std::optional<VersionVector> basis) {
  invariant(has_begun(), "nothing is written before the run's first batch");
  const Batch batch{writer(), {number_in(applied(), writer()) + 1, run()}, std::move(basis)};
  HomeNote note = note_for_open_batch();
  append(batch, shared(keyspace_.batch().take(entry_bytes(level(), batch, note))));
  take_note(batch, std::move(note));
}

// Local writes that have not seen the batch are sealed first, so that whoever sees it acknowledged
// also learns of them.
Position Ledger::accept(const Batch& batch, const Journal::Bytes& entry,
                        std::optional<keyspace::Survey> survey) {
  invariant(!keyspace_.is_merging(), "one batch is merged at a time");
  invariant(batch.writer != writer(), "only this node writes its own batches");
  HomeNote note = home_note_of(*entry);
  seal();
  const keyspace::KeyTest is_void = void_keys_of(batch.writer);
  survey ? keyspace_.begin_merge(std::move(*survey), is_void)
         : keyspace_.merge(batch.deltas.bytes, is_void);
  const Position position = append(batch, entry);
  take_note(batch, std::move(note));
  return position;
}

Position Ledger::append(const Batch& batch, Journal::Bytes entry) {
  invariant(batch.head.number == number_in(applied(), batch.writer) + 1,
            "a writer's batches are applied in order, and none is left out");
  const std::size_t size = entry->size();
  const Position position = store(std::move(entry));
  history_.add(batch);
  index_.add(batch.writer, batch.head.number, position, size, keyspace_.now());
  pending_.push_back({position, keyspace_.now(), roster_digest_, {{batch.writer, batch.head}}});
  return position;
}

void Ledger::begin_staging() {
  invariant(!is_taking_snapshot(), "one snapshot is taken at a time");
  snapshot_state_ = SnapshotState::staging;
}

void Ledger::stage(const Chunk& chunk, const Journal::Bytes& entry) {
  invariant(is_staging() && chunk.is_first == staged_.empty(),
            "a snapshot is staged from its first chunk");
  seal();  // A client that waits for the open batch expects it to be the next entry.
  note_staged(chunk, store(entry));
}

void Ledger::note_staged(const Chunk& chunk, Position position) {
  if (chunk.is_first) drop_staged();
  staged_.push_back(position);
  staged_bytes_ += chunk.deltas.bytes.size();
}

void Ledger::abandon_staging() {
  invariant(is_staging(), "a snapshot is abandoned only before it is committed");
  drop_staged();
  snapshot_state_ = SnapshotState::none;
}

void Ledger::drop_staged() {
  staged_.clear();
  index_.add_waste(staged_bytes_);
  abandoned_bytes_ += std::exchange(staged_bytes_, 0);
}

Position Ledger::commit(const SnapshotEnd& end, const Journal::Bytes& entry) {
  invariant(is_staging() && !staged_.empty(), "a snapshot is committed after its chunks");
  seal();
  const Position position = store(entry);
  adopt(end, *entry);
  acknowledge_when_durable(position);
  return position;
}

void Ledger::adopt(const SnapshotEnd& end, std::string_view entry) {
  take_homes(end, home_state_of(entry));
  keyspace_.clock().observe({.time = end.clock});
  history_.add(end.history);
  state_.is_joining = false;
  snapshot_state_ = staged_.empty() ? SnapshotState::none : SnapshotState::loading;
  if (is_loading()) keyspace_.begin_loading();
  staged_bytes_ = 0;
  ++snapshots_;
  on_homes_change();
}

bool Ledger::load_chunk(std::size_t slice_bytes) {
  invariant(is_loading(), "chunks are merged only once their snapshot is committed");
  if (keyspace_.is_merging()) return false;
  if (survey_) {
    if (survey_->step()) return true;
    keyspace_.begin_merge(*std::exchange(survey_, std::nullopt), void_in_snapshot_);
  } else {
    if (chunk_ == nullptr) chunk_ = journal_.try_read(staged_.front());
    if (chunk_ == nullptr) return false;
    const std::string_view deltas = deltas_of_chunk(*chunk_);
    if (deltas.size() > slice_bytes) {
      survey_ = keyspace_.survey(chunk_, deltas);
      return true;
    }
    if (!pages_.is_over(keyspace_.pager(), deltas)) return false;
    keyspace_.merge(deltas, void_in_snapshot_);
  }
  note_loaded();
  return true;
}

void Ledger::note_loaded() {
  staged_.pop_front();
  chunk_ = nullptr;
  pages_.reset();
  if (!staged_.empty()) return;
  snapshot_state_ = SnapshotState::none;
  keyspace_.finish_loading();
}

void Ledger::forget(const VersionVector& batches) {
  invariant(covers(applied(), batches), "only the tombstones of applied batches are forgotten");
  history_.forget(batches);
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
  invariant(extent <= journal_.end(), "only what has been appended is durable");
  durable_extent_ = extent;
  for (; !pending_.empty() && pending_.front().position < extent; pending_.pop_front()) {
    const Pending& done = pending_.front();
    durable_time_ = done.time;
    durable_.roster = done.roster;
    for (const auto& [its_writer, head] : done.heads) raise(durable_.durable, its_writer, head);
  }
  if (number_in(durable_.durable, writer()) >= start_) durable_.start = start_;
  if (is_all_durable()) durable_time_ = keyspace_.now();
}

bool Ledger::is_all_durable() const { return pending_.empty() && keyspace_.batch().empty(); }

Milliseconds Ledger::durable_time() const {
  return is_all_durable() ? keyspace_.now() : durable_time_;
}

}  // namespace joinery::replication
