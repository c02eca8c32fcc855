#include "replication/receiving/intake.hpp"

#include "replication/membership/refusals.hpp"

#include <fmt/core.h>

namespace joinery::replication {
namespace {

// No checkpoint can begin during a snapshot, so the next snapshot gives it this long to do so.
constexpr Milliseconds kTimeToBeginCheckpoint = 2000;
constexpr std::size_t kChunksWorthDropping = 16;
// In case the peer has dropped the snapshot that it is taken to be loading.
constexpr Milliseconds kLongestWaitToLoad = 600'000;

void require_room_for(const VersionVector& applied, const VersionVector& more) {
  const auto added = std::ranges::count_if(
      more, [&](const auto& writer) { return !applied.contains(writer.first); });
  if (added > 0 && applied.size() + static_cast<std::size_t>(added) > kMaxWriters)
    keyspace::ByteReader::refuse("there are too many writers");
}

}  // namespace

Intake::Result Intake::take_batch(const Peer& sender, Arrival& arrival) {
  const auto& batch = std::get<Batch>(arrival.entry());
  if (batch.writer == ledger_.writer())
    return {.refusal = self_.check_for_fork(sender, {{batch.writer, batch.head}})};
  const Fit fit = ledger_.member_state().is_joining ? Fit::early : ledger_.history().fit_of(batch);
  if (fit == Fit::forked || fit == Fit::stale)
    return {.refusal = refusals::misfit(ledger_, sender, {fit, batch.writer})};
  if (fit == Fit::repeat) return {};
  if (fit == Fit::early || is_early_for_homes(*arrival.bytes())) return {.must_wait = true};
  if (batch.head.number == 1) require_room_for(ledger_.applied(), {{batch.writer, batch.head}});
  if (clock_guard_.must_wait(batch.writer, arrival.latest_time())) return {.must_wait = true};
  return {.stored = ledger_.accept(batch, arrival.bytes(), arrival.take_survey())};
}

// Whether a new term lets this node keep its cells cannot be told while it has only some of them.
bool Intake::is_early_for_homes(std::string_view batch) const {
  const HomeNote note = home_note_of(batch);
  return !covers(ledger_.applied(), ledger_.dependencies(note, env_.name())) ||
         (note.changes_table() && ledger_.is_loading());
}

bool Intake::wants_checkpoint() const {
  return ledger_.abandoned_bytes() > 0 &&
         ledger_.abandoned_bytes() > (kChunksWorthDropping * env_.settings().chunk_bytes) +
                                         (env_.keyspace().statistics().stored_bytes() / 4);
}

bool Intake::may_ask_for_snapshot() const {
  return !ledger_.is_taking_snapshot() &&
         (!wants_checkpoint() || env_.now() - abandoned_at_ > kTimeToBeginCheckpoint);
}

// A node serves no client while it loads. When a long cut heals, each side has a snapshot of the
// other's to load, so the member whose name sorts first goes first.
bool Intake::is_another_loading(const VersionVector& staged) const {
  return std::ranges::any_of(ledger_.peers(), [&](const Peer& peer) {
    return peer.name < env_.name() && retention_.is_loading_snapshot(peer) &&
           !reports_.awaits_batches_in(staged, peer.writer);
  });
}

std::optional<Refusal> Intake::check_snapshot(const Peer& sender, const History& history) {
  if (auto refusal = self_.check_for_fork(sender, history.applied)) return refusal;
  if (const auto misfit = ledger_.history().misfit_of(history))
    return refusals::misfit(ledger_, sender, *misfit);
  if (!covers(history.applied, ledger_.history().forgotten)) {
    return Refusal{fmt::format("{}'s snapshot lacks deletions that {} has forgotten", sender.name,
                               ledger_.name())};
  }
  if (ledger_.member_state().is_joining || covers(ledger_.applied(), history.forgotten))
    return std::nullopt;
  if (number_in(history.applied, ledger_.writer()) == 0)
    return refusals::separate_beginnings(sender.name, ledger_.name());
  self_.halt(
      fmt::format("it is stale: its data folder lacks deletions that {} has forgotten, so "
                  "the folder was emptied or restored from an old copy",
                  sender.name));
  return std::nullopt;
}

IncomingSnapshot::IncomingSnapshot(Intake& intake, Peer sender)
    : intake_(intake), sender_(std::move(sender)) {
  intake_.ledger_.begin_staging();
}

IncomingSnapshot::~IncomingSnapshot() {
  if (!intake_.ledger_.is_staging()) return;
  intake_.ledger_.abandon_staging();
  if (has_chunks_) intake_.abandoned_at_ = intake_.env_.now();
}

void IncomingSnapshot::add(const Arrival& arrival) {
  const auto& chunk = std::get<Chunk>(arrival.entry());
  if (chunk.is_first == has_chunks_ || end_) keyspace::ByteReader::refuse("it came out of turn");
  std::ignore = arrival.latest_time();  // Proves that it can be merged.
  if (chunk.is_first)
    intake_.env_.inform(fmt::format("receiving a snapshot from {}", sender_.name));
  intake_.ledger_.stage(chunk, arrival.bytes());
  has_chunks_ = true;
}

void IncomingSnapshot::complete(Arrival arrival) {
  const History& history = std::get<SnapshotEnd>(arrival.entry()).history;
  if (!has_chunks_ || end_) keyspace::ByteReader::refuse("it came out of turn");
  if (!covers(history.applied, history.forgotten))
    keyspace::ByteReader::refuse("a history is invalid");
  std::ignore = home_state_of(*arrival.bytes());  // Proves that it can be read.
  end_.emplace(std::move(arrival));
  completed_at_ = intake_.env_.now();
}

bool IncomingSnapshot::may_finish() const {
  return end_ && (!intake_.is_another_loading(end()->history.applied) ||
                  intake_.env_.now() - completed_at_ > kLongestWaitToLoad);
}

Intake::Result IncomingSnapshot::finish() {
  invariant(end_.has_value(), "only a whole snapshot is finished");
  const auto& end = std::get<SnapshotEnd>(end_->entry());
  require_room_for(intake_.ledger_.applied(), end.history.applied);
  if (auto refusal = intake_.check_snapshot(sender_, end.history)) return {.refusal = refusal};
  if (intake_.self_.is_halted()) return {};
  if (intake_.clock_guard_.must_wait(sender_.writer, end.clock)) return {.must_wait = true};
  intake_.last_snapshot_ = end.history.applied;
  return {.stored = intake_.ledger_.commit(end, end_->bytes())};
}

}  // namespace joinery::replication
