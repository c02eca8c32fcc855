#include "replication/tunnels/tunnels.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kTimeToRememberRun = 600'000;

}  // namespace

bool Tunnels::is_current(const ReplicaId& member, RunId run) const {
  return reports_.ack_of(member, run) != nullptr;
}

bool Tunnels::can_reach(const ReplicaId& member) const {
  const Ack* ack = reports_.ack_of(member);
  if (ack == nullptr || !heard_.contains(name_of_writer(member))) return false;
  const auto found = channels_.find({member, ack->run});
  return found == channels_.end() || !found->second.channel->is_stalled();
}

Channel& Tunnels::channel_to(const ReplicaId& member, RunId run) {
  Kept& kept = channels_[{member, run}];
  if (!kept.channel)
    kept.channel = std::make_unique<Channel>(env_, ledger_, packets_, news_, member, run);
  kept.current_at = env_.now();
  return *kept.channel;
}

std::shared_ptr<Circuit> Tunnels::open(const std::string& member) {
  const auto found = heard_.find(member);
  if (found == heard_.end() || !can_reach(found->second)) return nullptr;
  return channel_to(found->second, reports_.ack_of(found->second)->run).open();
}

void Tunnels::take(const ReplicaId& from, RunId run, Segment segment) {
  if (is_current(from, run)) channel_to(from, run).take(std::move(segment));
}

// A run that has ended may have lost the batches that it named, and the next has reused the
// numbers.
void Tunnels::deliver() {
  for (auto& [key, kept] : channels_) {
    if (is_current(key.first, key.second)) kept.channel->deliver();
  }
}

void Tunnels::flush() {
  for (auto& entry : channels_) entry.second.channel->flush();
}

void Tunnels::tell(absl::FunctionRef<void(const std::string&, std::shared_ptr<Circuit>)> accept) {
  auto [accepted, changed] = std::exchange(news_, {});
  for (auto& [caller, circuit] : accepted) accept(caller, std::move(circuit));
  for (const std::shared_ptr<Circuit>& circuit : changed) {
    if (const std::function<void()> on_news = circuit->on_news) on_news();  // It may close.
  }
}

void Tunnels::review(const std::vector<const Peer*>& heard) {
  heard_.clear();
  for (const Peer* peer : heard) heard_[peer->name] = peer->writer;
  for (auto next = channels_.begin(); next != channels_.end();) {
    const auto entry = next++;
    Kept& kept = entry->second;
    if (is_current(entry->first.first, entry->first.second)) {
      kept.current_at = env_.now();
      kept.channel->review();
    } else if (env_.now() - kept.current_at > kTimeToRememberRun) {
      channels_.erase(entry);
    } else {
      kept.channel->break_circuits();
    }
  }
}

void Tunnels::break_all() {
  for (auto& entry : channels_) entry.second.channel->break_circuits();
}

}  // namespace joinery::replication
