#include "replication/hub/repair_sender.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kBytesPerReceipt = 131'072;
constexpr std::size_t kAwaitedReceipts = 24;
constexpr Milliseconds kReceiptPatience = 60'000;
constexpr Milliseconds kPushInterval = 2000;

}  // namespace

RepairSender::Repair& RepairSender::begin(const std::string& name, RunId run,
                                          const RepairRequest& request) {
  repairs_.erase(name);
  return repairs_.try_emplace(name, core_, name, run, request, ++last_number_).first->second;
}

void RepairSender::take(const Sender& sender, const RepairRequest& request) {
  if (is_sending_snapshot_to(sender.name) &&
      repairs_.at(sender.name).awaited.size() < kAwaitedReceipts)
    return;
  std::set<ReplicaId> unwanted;
  for (const auto& head : core_.ledger.applied()) {
    if (!request.writers.contains(head.first)) unwanted.insert(head.first);
  }
  begin(sender.name, sender.run, request).feed.set_unwanted(std::move(unwanted));
}

void RepairSender::take(const Sender& sender, const RepairReceipt& receipt) {
  const auto found = repairs_.find(sender.name);
  if (found == repairs_.end() || found->second.number != receipt.repair) return;
  std::erase_if(found->second.awaited, [&](std::uint64_t index) { return index <= receipt.index; });
  found->second.waiting_since = core_.env.now();
}

void RepairSender::review() {
  std::erase_if(repairs_, [&](const auto& named) {
    const auto& [name, repair] = named;
    const bool has_stalled = directory_.is_present(name) && !repair.awaited.empty() &&
                             core_.env.now() - repair.waiting_since > kReceiptPatience;
    return has_stalled || core_.ledger.member_state().roster.has_dismissed(name, repair.generation);
  });
  for (auto& [name, repair] : repairs_) {
    if (const Ack* ack = core_.reports.ack_of(writer_for(name, repair.generation), repair.run))
      repair.feed.acknowledge(ack->durable);
  }

  const bool is_due = core_.env.now() >= next_push_;
  if (is_due) next_push_ = core_.env.now() + kPushInterval;
  for (const auto& [name, push] : core_.pause_control.pushes()) {
    const bool is_new = std::exchange(pushed_[name], push.until) != push.until;
    if (!is_new && !is_due) continue;
    if (is_new) next_push_ = core_.env.now() + kPushInterval;
    const Ack* ack = core_.reports.ack_of(
        writer_for(name, core_.ledger.member_state().roster.members.at(name).generation));
    // A member that has not begun a run may be a newcomer, which has to wait for every member.
    if (!repairs_.contains(name) && ack != nullptr && ack->start != 0)
      begin(name, 0, {.held = ack->durable});
    outbox_.post(Lane::live, name, StatusRequest{push.batches});
  }
}

// The repairs take turns.
bool RepairSender::step() {
  for (std::size_t left = repairs_.size(); left > 0; --left) {
    auto next = repairs_.upper_bound(last_served_);
    if (next == repairs_.end()) next = repairs_.begin();
    last_served_ = next->first;
    Repair& repair = next->second;
    const bool has_mailed = advance(next->first, repair);
    if (has_mailed ? repair.is_withdrawn : repair.feed.is_spent()) repairs_.erase(next);
    if (has_mailed) return true;
  }
  return false;
}

bool RepairSender::advance(const std::string& name, Repair& repair) {
  if (!directory_.is_present(name)) repair.awaited.clear();
  if (repair.awaited.size() >= kAwaitedReceipts) return false;
  std::optional<std::string> message = repair.feed.next_message();
  if (repair.feed.state() == Feed::State::offered) {  // The request was the acceptance.
    repair.feed.note_acceptance();
    message = repair.feed.next_message();
  }
  if (!message) return false;
  repair.is_withdrawn = std::holds_alternative<Withdrawal>(read_message(*message));
  repair.bytes_since_asking += message->size();
  const bool wants_receipt = repair.bytes_since_asking >= kBytesPerReceipt;
  if (wants_receipt) {
    repair.bytes_since_asking = 0;
    if (repair.awaited.empty()) repair.waiting_since = core_.env.now();
    repair.awaited.push_back(repair.parts);
  }
  outbox_.post(
      Lane::mail, name,
      RepairPart{repair.generation, repair.number, repair.parts++, wants_receipt, {*message}});
  return true;
}

bool RepairSender::is_sending_snapshot_to(const std::string& name) const {
  const auto found = repairs_.find(name);
  return found != repairs_.end() && found->second.feed.state() == Feed::State::streaming;
}

}  // namespace joinery::replication::hub
