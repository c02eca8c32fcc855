#include "replication/hub/receiver.hpp"

#include <absl/cleanup/cleanup.h>

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kBytesPerQueued = 512;  // What an entry costs beyond its bytes.
constexpr Milliseconds kChunkPatience = 30'000;
constexpr Milliseconds kChunkPatienceIfAway = 5000;
constexpr Milliseconds kChunkPatienceIfBehind = 300'000;

}  // namespace

void Receiver::take(const Sender& sender, const Batches& batches) {
  if (batches.pauses.applies_to(core_.env.name())) return;
  for (const std::string_view entry : batches.entries) enqueue(queue_.end(), sender, entry);
  drain();
}

void Receiver::take(const Sender& sender, const RepairPart& part) {
  if (part.generation != core_.ledger.member_state().generation) return;
  const Message message = read_message(part.message.bytes);
  const auto* data = std::get_if<Data>(&message);
  const auto entry = data == nullptr ? std::nullopt : std::optional(data->entry.bytes);
  enqueue(queue_.end(), sender, entry).part.emplace(part).message = {};
  drain();
}

void Receiver::work() {
  bytes_this_turn_ = 0;
  finish_snapshot();
  drain();
}

Receiver::Queued& Receiver::enqueue(std::list<Queued>::iterator before, const Sender& sender,
                                    std::optional<std::string_view> entry) {
  Queued queued{.sender = sender, .bytes = kBytesPerQueued + (entry ? entry->size() : 0)};
  if (entry) queued.arrival.emplace(core_.env, *entry);
  queued_bytes_ += queued.bytes;
  return *queue_.insert(before, std::move(queued));
}

// If an early batch's turn has come, it goes to the front. So does one that can only be dropped.
void Receiver::enqueue_early() {
  if (early_.empty() || core_.ledger.member_state().is_joining) return;
  const auto due = early_.take(
      [&](const ReplicaId& writer, std::uint64_t number, const EarlyBatches::Early& early) {
        return !directory_.admits(early.sender) ||
               (number <= number_in(core_.ledger.applied(), writer) + 1 &&
                !core_.clock_guard.waiting().contains(writer) &&
                !core_.intake.is_early_for_homes(early.entry));
      });
  if (due) enqueue(queue_.begin(), due->sender, due->entry);
}

void Receiver::drain() {
  for (enqueue_early(); !queue_.empty(); enqueue_early()) {
    if (bytes_this_turn_ >= core_.env.settings().slice_bytes) return;
    std::list<Queued> first;  // Out of the queue, so that it is dropped if it cannot be read.
    first.splice(first.end(), queue_, queue_.begin());
    const std::size_t bytes = first.front().bytes;
    queued_bytes_ -= bytes;
    bytes_this_turn_ += bytes;
    if (try_apply(first.front())) continue;
    queue_.splice(queue_.begin(), first);
    queued_bytes_ += bytes;
    return;
  }
}

// Returns false if it has to wait for a later turn.
bool Receiver::try_apply(Queued& queued) {
  auto& [sender, part, arrival, bytes] = queued;
  if (core_.self.is_halted() || !directory_.admits(sender)) return true;
  if (arrival && !arrival->prepare()) return false;
  if (!part) {
    apply_batch(sender, *arrival);
  } else if (arrival) {
    apply_part(sender, *part, *arrival);
  } else if (follows(sender, *part, false)) {
    staging_.reset();
  }
  return true;
}

// Returns whether it was stored.
bool Receiver::apply_batch(const Sender& sender, Arrival& arrival) {
  const auto* batch = std::get_if<Batch>(&arrival.entry());
  if (batch == nullptr) keyspace::ByteReader::refuse("it is not a batch");
  const Intake::Result result = core_.intake.take_batch(sender.peer(), arrival);
  if (result.refusal) directory_.refuse(sender, *result.refusal);
  if (result.must_wait) early_.add(sender, *batch, *arrival.bytes());
  return result.stored.has_value();
}

void Receiver::apply_part(const Sender& sender, const RepairPart& part, Arrival& arrival) {
  if (const auto* chunk = std::get_if<Chunk>(&arrival.entry())) {
    if (!follows(sender, part, chunk->is_first)) return;
    staging_->snapshot.add(arrival);
    ++staging_->next_index;
    ++progress_;
  } else if (std::holds_alternative<SnapshotEnd>(arrival.entry())) {
    if (follows(sender, part, false)) staging_->snapshot.complete(std::move(arrival));
    finish_snapshot();
  } else if (apply_batch(sender, arrival)) {
    ++progress_;
  }
  if (part.wants_receipt)
    outbox_.post(Lane::live, sender.name, RepairReceipt{part.repair, part.index});
}

// Whether the part begins a snapshot, or is the next of the one that is being staged.
bool Receiver::follows(const Sender& sender, const RepairPart& part, bool is_first) {
  if (staging_ && staging_->snapshot.end() != nullptr) return false;
  const bool is_same =
      staging_ && staging_->sender.run == sender.run && staging_->repair == part.repair;
  const bool may_begin = !staging_ || staging_->sender.name == sender.name ||
                         !directory_.is_present(staging_->sender.name);
  if (is_same && part.index < staging_->next_index) return false;  // A repeat.
  if (is_first && may_begin && !core_.ledger.is_loading()) {
    staging_.emplace(core_, sender, part);
    return true;
  }
  if (!is_same) return false;
  staging_->heard_at = core_.env.listening_time();
  if (part.index > staging_->next_index || is_first) staging_.reset();
  return staging_.has_value();
}

void Receiver::finish_snapshot() {
  if (!staging_ || !staging_->snapshot.may_finish()) return;
  const absl::Cleanup drop = [this] { staging_.reset(); };
  const bool is_needless =
      !core_.ledger.member_state().is_joining &&
      covers(core_.ledger.applied(), staging_->snapshot.end()->history.applied);
  if (is_needless || core_.self.is_halted() || !directory_.admits(staging_->sender)) return;
  if (const auto refusal = staging_->snapshot.finish().refusal)
    directory_.refuse(staging_->sender, *refusal);
}

void Receiver::review(bool has_read_all_mail) {
  if (!staging_ || staging_->snapshot.end() != nullptr) return;
  Milliseconds patience =
      directory_.is_present(staging_->sender.name) ? kChunkPatience : kChunkPatienceIfAway;
  if (!has_read_all_mail || !is_idle()) patience = kChunkPatienceIfBehind;
  if (core_.env.listening_time() - staging_->heard_at > patience) staging_.reset();
}

}  // namespace joinery::replication::hub
