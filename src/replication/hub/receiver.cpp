#include "replication/hub/receiver.hpp"

#include "replication/receiving/intake.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kMaxEarlyBytes = std::size_t{32} << 20U;
constexpr std::size_t kBytesPerEarly = 192;
constexpr Milliseconds kChunkPatience = 30'000;
constexpr Milliseconds kChunkPatienceIfAway = 5000;
constexpr Milliseconds kChunkPatienceIfBehind = 300'000;

}  // namespace

void Receiver::take(const Sender& sender, const Batches& batches) {
  if (batches.pauses.hold(site_.settings.name)) return;
  for (const std::string_view entry : batches.entries) take_entry(sender, entry);
  apply_early(sender.peer().writer);
}

// Returns whether it was applied.
bool Receiver::take_entry(const Sender& sender, std::string_view entry) {
  const Entry read = read_entry(entry);
  const auto* batch = std::get_if<Batch>(&read);
  if (batch == nullptr) keyspace::ByteReader::refuse("it is not a batch");
  if (site_.is_halted()) return false;
  const Intake intake = take_batch(site_, sender.peer(), *batch, entry);
  if (intake.refusal) directory_.refuse(sender, *intake.refusal);
  if (intake.is_early) {
    auto& batches = early_[batch->writer];
    if (batches.try_emplace(batch->head.number, Early{sender, std::string(entry)}).second)
      early_bytes_ += entry.size() + kBytesPerEarly;
    while (early_bytes_ > kMaxEarlyBytes && !batches.empty()) pop_early(batches);
  }
  return intake.stored.has_value();
}

Receiver::Early Receiver::pop_early(std::map<std::uint64_t, Early>& batches) {
  Early first = std::move(batches.extract(batches.begin()).mapped());
  early_bytes_ -= first.entry.size() + kBytesPerEarly;
  return first;
}

void Receiver::apply_early(const ReplicaId& writer) {
  const auto found = early_.find(writer);
  if (found == early_.end() || site_.ledger.member_state().is_joining) return;
  auto& batches = found->second;
  while (!batches.empty() &&
         batches.begin()->first <= number_in(site_.ledger.applied(), writer) + 1 &&
         !site_.too_early.contains(writer)) {
    const Early first = pop_early(batches);
    if (directory_.admits(first.sender)) take_entry(first.sender, first.entry);
  }
}

void Receiver::take(const Sender& sender, const RepairPart& part) {
  if (part.generation != site_.ledger.member_state().generation) return;
  const Message message = read_message(part.message.bytes);
  const auto* data = std::get_if<Data>(&message);
  if (data == nullptr) {
    if (follows(sender, part, false)) stop_staging();
    return;
  }
  const std::string_view entry = data->entry.bytes;
  const Entry read = read_entry(entry);
  if (const auto* chunk = std::get_if<Chunk>(&read)) {
    if (!follows(sender, part, chunk->is_first)) return;
    stage_chunk(site_, sender.peer(), *chunk, entry);
    ++staging_->next_index;
    ++progress_;
  } else if (const auto* end = std::get_if<SnapshotEnd>(&read)) {
    if (follows(sender, part, false)) finish_snapshot(sender, *end, entry);
  } else if (take_entry(sender, entry)) {
    ++progress_;
  }
  if (part.wants_receipt) outbox_.post(Lane::live, sender.name, RepairAck{part.repair, part.index});
}

// Whether it is the next of the one snapshot that is being taken.
bool Receiver::follows(const Sender& sender, const RepairPart& part, bool is_first) {
  const bool is_same =
      staging_ && staging_->sender.run == sender.run && staging_->repair == part.repair;
  const bool may_begin = !staging_ || staging_->sender.name == sender.name ||
                         !directory_.is_there(staging_->sender.name);
  if (is_same && part.index < staging_->next_index) return false;  // A repeat.
  if (is_first && may_begin && !site_.ledger.is_loading()) {
    staging_ = {sender, part.repair, part.index, site_.now};
    site_.snapshot_source = this;
    return true;
  }
  if (!is_same) return false;
  staging_->at = site_.now;
  if (part.index > staging_->next_index || is_first) stop_staging();
  return staging_.has_value();
}

void Receiver::finish_snapshot(const Sender& sender, const SnapshotEnd& end,
                               std::string_view entry) {
  stop_staging();
  const bool is_needless = !site_.ledger.member_state().is_joining &&
                           covers(site_.ledger.applied(), end.history.applied);
  if (is_needless) return;
  if (const auto refusal = take_snapshot(site_, sender.peer(), end, entry).refusal)
    directory_.refuse(sender, *refusal);
}

void Receiver::stop_staging() {
  if (site_.snapshot_source == this) site_.snapshot_source = nullptr;
  staging_.reset();
}

void Receiver::review(bool has_read_all_mail) {
  if (staging_) {
    const Milliseconds patience =
        directory_.is_there(staging_->sender.name) ? kChunkPatience : kChunkPatienceIfAway;
    if (site_.now - staging_->at > (has_read_all_mail ? patience : kChunkPatienceIfBehind))
      stop_staging();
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
