#include "server/checkpoints.hpp"

#include "server/log.hpp"

namespace joinery::server {
namespace {

// A checkpoint is due when the disk holds twice the data and this much more.
constexpr std::uint64_t kBusySlack = std::uint64_t{32} << 20U;
constexpr std::uint64_t kIdleSlack = std::uint64_t{1} << 20U;

constexpr Milliseconds kIdleAfter = 1000;
constexpr Milliseconds kLookInterval = 200;
constexpr Milliseconds kRetryInterval = 5000;

}  // namespace

Checkpoints::Checkpoints(keyspace::Keyspace& keyspace, replication::Replica& replica,
                         storage::Storage& storage)
    : keyspace_(keyspace),
      replica_(replica),
      storage_(storage),
      last_(storage.loaded_checkpoint()),
      last_time_(keyspace.now()) {}

std::uint64_t Checkpoints::journal_bytes() const {
  return std::max(replay_bytes(), replica_.ledger().index().bytes());
}

bool Checkpoints::step(Milliseconds now) {
  storage::CheckpointWriter& writer = *storage_.checkpoints();
  if (phase_ == Phase::scanning) return scan(writer);
  if (!writer.is_idle()) return false;
  conclude(writer.take_outcome(), now);
  if (now < next_look_ && !is_requested_) return false;
  next_look_ = now + kLookInterval;

  const Position needed = std::min(last_.replay_from, replica_.oldest_needed());
  if (needed > trimmed_) writer.drop_entries_before(trimmed_ = needed);
  if ((is_due(now) || is_requested_) && replica_.may_checkpoint()) begin(writer);
  return phase_ == Phase::scanning;
}

bool Checkpoints::is_due(Milliseconds now) {
  if (replica_.wants_checkpoint()) return true;
  if (std::exchange(seen_end_, storage_.end()) != storage_.end()) written_at_ = now;
  const std::uint64_t slack = now - written_at_ >= kIdleAfter ? kIdleSlack : kBusySlack;
  return last_.bytes + replay_bytes() > (2 * (keyspace_.statistics().bytes + last_excess_)) + slack;
}

void Checkpoints::begin(storage::CheckpointWriter& writer) {
  replica_.begin_checkpoint();
  writer.begin();
  phase_ = Phase::scanning;
  is_requested_ = false;
  begun_offset_ = storage_.appended_bytes();
  begun_memory_ = keyspace_.statistics().bytes;
}

bool Checkpoints::scan(storage::CheckpointWriter& writer) {
  if (!writer.has_room()) return false;
  if (std::optional<std::string> chunk = replica_.next_chunk()) {
    writer.add(std::move(*chunk));
    return true;
  }
  if (auto closing = replica_.close_checkpoint()) {
    writer.commit(closing->replay_from, closing->replay_to, std::move(closing->note));
    phase_ = Phase::committing;
  }
  return false;
}

void Checkpoints::conclude(storage::CheckpointWriter::Outcome outcome, Milliseconds now) {
  if (phase_ == Phase::committing) has_last_failed_ = !outcome.committed;
  phase_ = Phase::idle;
  if (outcome.failure) {
    log::warn("cannot checkpoint or trim the journal, and will try again: {}", *outcome.failure);
    next_look_ = now + kRetryInterval;
    trimmed_ = 0;
  }
  if (!outcome.committed) return;
  last_ = std::move(*outcome.committed);
  last_offset_ = begun_offset_;
  last_excess_ =
      last_.bytes - std::min(last_.bytes, std::max(begun_memory_, keyspace_.statistics().bytes));
  last_time_ = keyspace_.now();
  ++count_;
}

void Checkpoints::abandon() {
  replica_.abandon_checkpoint();
  phase_ = Phase::idle;
}

}  // namespace joinery::server
