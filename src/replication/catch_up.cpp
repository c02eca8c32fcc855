#include "replication/catch_up.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kTimeToBeHeard = 3000;  // Twice the longest pause between dials.
constexpr Milliseconds kFreshGoal = 1000;
constexpr Milliseconds kLongestStall = 10'000;

}  // namespace

void CatchUp::review(const std::vector<const Peer*>& heard,
                     std::optional<std::uint64_t> hub_place) {
  const Ledger& ledger = core_.ledger;
  const Milliseconds now = core_.env.listening_time();
  if (!began_at_) began_at_ = progressed_at_ = now;

  const Progress progress{batches_lacking(heard), hub_place, core_.intake.parts()};
  const bool is_busy =
      !ledger.has_begun() || ledger.is_taking_snapshot() || core_.env.keyspace().is_merging();
  if (std::exchange(progress_, progress) != progress || is_busy) progressed_at_ = now;
  if (is_busy || (heard.size() < ledger.peers().size() && now - *began_at_ < kTimeToBeHeard))
    return;

  if (progress.batches_lacking != 0 || hub_place) {
    is_done_ = now - progressed_at_ > kLongestStall;
    if (is_done_)
      core_.env.warn(
          "this node lacks writes that its peers do not send, and is called ready without them; "
          "see CRDT.PEERS");
  } else {
    is_done_ = heard.empty() || now - goal_set_at_ <= kFreshGoal;
    goals_.clear();
  }
}

// Nothing if a peer has yet to say what it holds.
std::optional<std::uint64_t> CatchUp::batches_lacking(const std::vector<const Peer*>& heard) {
  if (goals_.empty()) goal_set_at_ = core_.env.listening_time();
  VersionVector goal;
  for (const Peer* peer : heard) {
    const Ack* ack = core_.reports.ack_of(peer->writer);
    if (ack == nullptr) return std::nullopt;
    join(goal, goals_.try_emplace(peer->writer, ack->durable).first->second);
  }
  return lacking(core_.ledger.applied(), goal);
}

}  // namespace joinery::replication
