#include "replication/hub/errands.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kBytesPerReceipt = 131'072;
constexpr std::size_t kAwaitedReceipts = 24;
constexpr Milliseconds kReceiptPatience = 60'000;
constexpr Milliseconds kPushInterval = 2000;

}  // namespace

Errands::Errand& Errands::begin(const std::string& name, RunId run, bool is_joining,
                                const VersionVector& held) {
  const Hello peer{
      .name = name,
      .run = run,
      .standing = {.generation = site_.ledger.standing().roster.seats.at(name).generation,
                   .is_joining = is_joining},
      .applied = held};
  errands_.erase(name);
  return errands_.try_emplace(name, site_, peer, ++last_number_).first->second;
}

void Errands::take(const Sender& sender, const Request& request) {
  if (is_sending_snapshot_to(sender.name) &&
      errands_.at(sender.name).awaited.size() < kAwaitedReceipts)
    return;
  std::set<ReplicaId> unwanted;
  for (const auto& entry : site_.ledger.applied()) {
    if (!request.writers.contains(entry.first)) unwanted.insert(entry.first);
  }
  begin(sender.name, sender.run, request.is_joining, request.held)
      .feed.set_unwanted(std::move(unwanted));
}

void Errands::take(const Sender& sender, const Receipt& receipt) {
  const auto found = errands_.find(sender.name);
  if (found == errands_.end() || found->second.number != receipt.errand) return;
  std::erase_if(found->second.awaited, [&](std::uint64_t index) { return index <= receipt.index; });
  found->second.waiting_since = site_.now;
}

void Errands::review() {
  std::erase_if(errands_, [&](const auto& entry) {
    const auto& [name, errand] = entry;
    const bool has_stalled = directory_.is_there(name) && !errand.awaited.empty() &&
                             site_.now - errand.waiting_since > kReceiptPatience;
    return has_stalled || site_.ledger.standing().roster.has_dismissed(name, errand.generation);
  });
  for (auto& [name, errand] : errands_) {
    const Ack* ack = site_.reports.ack_of(writer_for(name, errand.generation));
    // An earlier run's may be from before the folder was rolled back.
    if (ack != nullptr && ack->run == errand.run) errand.feed.acknowledge(ack->durable);
  }

  const bool is_due = site_.now >= next_push_;
  if (is_due) next_push_ = site_.now + kPushInterval;
  for (const auto& [name, push] : site_.pushes) {
    const bool is_new = std::exchange(pushed_[name], push.until) != push.until;
    if (!is_new && !is_due) continue;
    if (is_new) next_push_ = site_.now + kPushInterval;
    const Ack* ack = site_.reports.ack_of(
        writer_for(name, site_.ledger.standing().roster.seats.at(name).generation));
    // One that has not begun a run may be a newcomer, which has to wait for every member.
    if (!errands_.contains(name) && ack != nullptr && ack->start != 0)
      begin(name, 0, false, ack->durable);
    outbox_.post(Lane::live, name, Question{push.batches});
  }
}

// They take turns.
bool Errands::step() {
  for (std::size_t left = errands_.size(); left > 0; --left) {
    auto next = errands_.upper_bound(last_served_);
    if (next == errands_.end()) next = errands_.begin();
    last_served_ = next->first;
    if (advance(next->first, next->second)) return true;
    if (next->second.feed.is_spent()) errands_.erase(next);
  }
  return false;
}

bool Errands::advance(const std::string& name, Errand& errand) {
  if (!directory_.is_there(name)) errand.awaited.clear();
  if (errand.awaited.size() >= kAwaitedReceipts) return false;
  std::optional<std::string> message = errand.feed.next_message();
  if (message && std::holds_alternative<Offer>(read_message(*message))) {
    errand.feed.fetch();
    message = errand.feed.next_message();
  }
  if (!message) return false;
  errand.bytes_since_asking += message->size();
  const bool wants_receipt = errand.bytes_since_asking >= kBytesPerReceipt;
  if (wants_receipt) {
    errand.bytes_since_asking = 0;
    if (errand.awaited.empty()) errand.waiting_since = site_.now;
    errand.awaited.push_back(errand.parcels);
  }
  outbox_.post(
      Lane::mail, name,
      Parcel{errand.generation, errand.number, errand.parcels++, wants_receipt, {*message}});
  return true;
}

bool Errands::is_sending_snapshot_to(const std::string& name) const {
  const auto found = errands_.find(name);
  return found != errands_.end() && found->second.feed.is_sending_snapshot();
}

}  // namespace joinery::replication::hub
