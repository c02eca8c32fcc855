#include "replication/hub/receiver.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kMaxEarlyBytes = std::size_t{32} << 20U;
constexpr std::size_t kBytesPerEarly = 192;
constexpr Milliseconds kChunkPatience = 30'000;
constexpr Milliseconds kChunkPatienceIfAway = 5000;
constexpr Milliseconds kChunkPatienceIfBehind = 300'000;

}  // namespace

void Receiver::take(const Sender& sender, const Batches& batches) {
  if (batches.pauses.applies_to(core_.env.name())) return;
  for (const std::string_view entry : batches.entries) take_entry(sender, entry);
  apply_early(sender.peer().writer);
}

// Returns whether it was applied.
bool Receiver::take_entry(const Sender& sender, std::string_view entry) {
  const Entry read = read_entry(entry);
  const auto* batch = std::get_if<Batch>(&read);
  if (batch == nullptr) keyspace::ByteReader::refuse("it is not a batch");
  if (core_.self.is_halted()) return false;
  const Intake::Result result = core_.intake.take_batch(sender.peer(), *batch, entry);
  if (result.refusal) directory_.refuse(sender, *result.refusal);
  if (result.must_wait) {
    auto& batches = early_[batch->writer];
    if (batches.try_emplace(batch->head.number, Early{sender, std::string(entry)}).second)
      early_bytes_ += entry.size() + kBytesPerEarly;
    while (early_bytes_ > kMaxEarlyBytes && !batches.empty()) pop_early(batches);
  }
  return result.stored.has_value();
}

Receiver::Early Receiver::pop_early(std::map<std::uint64_t, Early>& batches) {
  Early first = std::move(batches.extract(batches.begin()).mapped());
  early_bytes_ -= first.entry.size() + kBytesPerEarly;
  return first;
}

void Receiver::apply_early(const ReplicaId& writer) {
  const auto found = early_.find(writer);
  if (found == early_.end() || core_.ledger.member_state().is_joining) return;
  auto& batches = found->second;
  while (!batches.empty() &&
         batches.begin()->first <= number_in(core_.ledger.applied(), writer) + 1 &&
         !core_.clock_guard.waiting().contains(writer)) {
    const Early first = pop_early(batches);
    if (directory_.admits(first.sender)) take_entry(first.sender, first.entry);
  }
}

void Receiver::take(const Sender& sender, const RepairPart& part) {
  if (part.generation != core_.ledger.member_state().generation) return;
  const Message message = read_message(part.message.bytes);
  const auto* data = std::get_if<Data>(&message);
  if (data == nullptr) {
    if (follows(sender, part, false)) staging_.reset();
    return;
  }
  const std::string_view entry = data->entry.bytes;
  const Entry read = read_entry(entry);
  if (const auto* chunk = std::get_if<Chunk>(&read)) {
    if (!follows(sender, part, chunk->is_first)) return;
    staging_->snapshot.add(*chunk, entry);
    ++staging_->next_index;
    ++progress_;
  } else if (const auto* end = std::get_if<SnapshotEnd>(&read)) {
    if (follows(sender, part, false)) finish_snapshot(sender, *end, entry);
  } else if (take_entry(sender, entry)) {
    ++progress_;
  }
  if (part.wants_receipt)
    outbox_.post(Lane::live, sender.name, RepairReceipt{part.repair, part.index});
}

// Whether the part begins a snapshot, or is the next of the one that is being staged.
bool Receiver::follows(const Sender& sender, const RepairPart& part, bool is_first) {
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

void Receiver::finish_snapshot(const Sender& sender, const SnapshotEnd& end,
                               std::string_view entry) {
  const bool is_needless = !core_.ledger.member_state().is_joining &&
                           covers(core_.ledger.applied(), end.history.applied);
  const std::optional<Refusal> refusal =
      is_needless ? std::nullopt : staging_->snapshot.finish(end, entry).refusal;
  staging_.reset();
  if (refusal) directory_.refuse(sender, *refusal);
}

void Receiver::review(bool has_read_all_mail) {
  if (staging_) {
    const Milliseconds patience =
        directory_.is_present(staging_->sender.name) ? kChunkPatience : kChunkPatienceIfAway;
    if (core_.env.listening_time() - staging_->heard_at >
        (has_read_all_mail ? patience : kChunkPatienceIfBehind))
      staging_.reset();
  }
  for (auto& [writer, batches] : early_) {
    apply_early(writer);
    while (!batches.empty() && !directory_.admits(batches.begin()->second.sender))
      pop_early(batches);
  }
  std::erase_if(early_, [](const auto& entry) { return entry.second.empty(); });
}

VersionVector Receiver::early() const {
  VersionVector last;
  for (const auto& [writer, batches] : early_) {
    if (!batches.empty()) last[writer].number = batches.rbegin()->first;
  }
  return last;
}

}  // namespace joinery::replication::hub
