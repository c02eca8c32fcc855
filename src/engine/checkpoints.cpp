#include "engine/checkpoints.hpp"

#include "keyspace/invariant.hpp"

namespace joinery::engine {
namespace {

constexpr Milliseconds kIdleAfter = 1000;
constexpr Milliseconds kLookInterval = 200;
constexpr Milliseconds kRetryInterval = 5000;

}  // namespace

std::uint64_t Checkpoints::journal_bytes() const {
  return std::max(replay_bytes(), replica_.ledger().index().bytes());
}

bool Checkpoints::step(Milliseconds now) {
  if (phase_ == Phase::scanning) return scan();
  std::optional<Disk::Outcome> outcome = disk_.take_outcome();
  if (!outcome) return false;
  conclude(std::move(*outcome), now);
  if (now < next_look_ && !is_requested_) return false;
  next_look_ = now + kLookInterval;

  const Position needed = std::min(last_.replay_from, replica_.oldest_needed());
  if (needed > trimmed_) disk_.drop_entries_before(trimmed_ = needed);
  if ((is_due(now) || is_requested_) && replica_.may_checkpoint()) begin();
  return phase_ == Phase::scanning;
}

bool Checkpoints::is_due(Milliseconds now) {
  if (std::exchange(seen_end_, disk_.end()) != disk_.end()) written_at_ = now;
  const std::uint64_t slack =
      now - written_at_ >= kIdleAfter ? slack_.while_idle : slack_.while_busy;
  return replica_.wants_checkpoint() ||
         last_.bytes + replay_bytes() >
             (2 * (keyspace_.statistics().stored_bytes() + last_excess_)) + slack;
}

void Checkpoints::begin() {
  replica_.begin_checkpoint();
  disk_.begin_checkpoint();
  phase_ = Phase::scanning;
  is_requested_ = false;
  begun_offset_ = disk_.appended_bytes();
  begun_data_ = keyspace_.statistics().stored_bytes();
}

bool Checkpoints::scan() {
  if (keyspace_.is_merging() || !disk_.has_room_for_chunk()) return false;
  if (std::optional<std::string> chunk = replica_.next_chunk()) {
    disk_.add_chunk(std::move(*chunk));
    return true;
  }
  if (auto closing = replica_.close_checkpoint()) {
    invariant(closing->replay_from >= last_.replay_from, "checkpoints only move forward");
    disk_.commit_checkpoint(std::move(*closing));
    phase_ = Phase::committing;
  }
  return false;
}

void Checkpoints::conclude(Disk::Outcome outcome, Milliseconds now) {
  if (phase_ == Phase::committing) has_last_failed_ = !outcome.committed;
  phase_ = Phase::idle;
  if (outcome.failure) {
    failure_ = std::move(outcome.failure);
    next_look_ = now + kRetryInterval;
    trimmed_ = 0;
  }
  if (!outcome.committed) return;
  last_ = *outcome.committed;
  last_offset_ = begun_offset_;
  last_excess_ =
      last_.bytes -
      std::min(last_.bytes, std::max(begun_data_, keyspace_.statistics().stored_bytes()));
  last_time_ = keyspace_.now();
  ++count_;
}

void Checkpoints::abandon() {
  replica_.abandon_checkpoint();
  phase_ = Phase::idle;
}

}  // namespace joinery::engine
