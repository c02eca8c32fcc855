#include "replication/membership/reports.hpp"

namespace joinery::replication {
namespace {

// A member reports on each link once a second. So its last reports on any two links are closer than
// this, and reports that span this long were not all left behind by a dead member.
constexpr Milliseconds kProofOfLife = 1500;
constexpr Milliseconds kRelayJitter = 1000;

// Bounded, so that differences between times cannot overflow.
Milliseconds time_of(const Report& report) {
  return std::clamp<Milliseconds>(report.time, 0, INT64_MAX / 2);
}

}  // namespace

// Returns null if the report is not a member's latest.
Reports::Heard* Reports::keep(const Report& report) {
  invariant(report.ack.has_value(), "a report is kept with its acknowledgement");
  if (!ledger_.is_peer(report.writer)) return nullptr;
  const auto [found, is_new] = heard_.try_emplace(report.writer);
  Heard& heard = found->second;
  if (!is_new && !supersedes(report, heard.report)) {
    if (report.ack->run != heard.report.ack->run) heard.passed_over = report.ack->run;
    return nullptr;
  }
  heard.report = report;
  heard.passed_over = 0;
  return &heard;
}

void Reports::take(const Report& report, Milliseconds steady, Milliseconds wall) {
  if (Heard* heard = keep(report)) {
    heard->sign_of_life = {.at = steady, .skew = time_of(report) - wall};
    heard->in_step_since = time_of(report);
    heard->step_skew = heard->sign_of_life->skew;
  } else if (const auto old = heard_.find(report.writer);
             old != heard_.end() && old->second.sign_of_life) {
    old->second.sign_of_life->at = steady;  // A member repeats itself while it loads a snapshot.
  }
}

// Suppose that c has died, and this node asks b to relay. It gets the last report that b had from
// c, which looks new. Only reports whose times keep pace with this node's clock show that c lives.
void Reports::take_relayed(const Report& report, Milliseconds steady, Milliseconds wall) {
  Heard* heard = keep(report);
  if (heard == nullptr) return;
  const Milliseconds skew = time_of(report) - wall;
  if (!heard->step_skew || std::abs(skew - *heard->step_skew) > kRelayJitter) {
    heard->in_step_since = time_of(report);
    heard->step_skew = skew;
  } else if (time_of(report) - heard->in_step_since >= kProofOfLife) {
    heard->sign_of_life = {.at = steady, .skew = skew, .is_relayed = true};
    heard->step_skew = skew;
  }
}

// Of two runs, the one that starts at the higher batch is not always the later, since a disk may
// have been rolled back. A newcomer has no batches to tell by, and loses nothing by a wrong guess.
bool Reports::supersedes(const Report& report, const Report& old) const {
  if (report.ack->run == old.ack->run) return report.serial > old.serial;
  return report.ack->start >= old.ack->start || ledger_.member_state().is_joining ||
         report.ack->run == head_in(ledger_.applied(), report.writer).run;
}

// A run may have begun from an older copy of the data, which no longer holds what was acknowledged.
const Ack* Reports::ack_of(const ReplicaId& writer) const {
  const auto found = heard_.find(writer);
  if (found == heard_.end()) return nullptr;
  const Ack& ack = *found->second.report.ack;
  return ack.start >= ledger_.history().last_start(writer) ? &ack : nullptr;
}

const Ack* Reports::ack_of(const ReplicaId& writer, RunId run) const {
  const Ack* ack = ack_of(writer);
  return ack != nullptr && ack->run == run ? ack : nullptr;
}

const Ack* Reports::agreeing_ack_of(const ReplicaId& writer) const {
  const Ack* ack = ack_of(writer);
  const bool agrees = ack != nullptr && ack->roster == ledger_.roster_digest() &&
                      !ledger_.history().fork_in(ack->durable);
  return agrees ? ack : nullptr;
}

bool Reports::awaits_batches_in(const VersionVector& batches, const ReplicaId& writer) const {
  const auto found = heard_.find(writer);
  return found != heard_.end() && found->second.passed_over != 0 &&
         found->second.passed_over == head_in(batches, writer).run;
}

bool Reports::is_roster_agreed() const {
  return std::ranges::all_of(
      ledger_.peers(), [&](const Peer& peer) { return agreeing_ack_of(peer.writer) != nullptr; });
}

bool Reports::is_held_by(const Peer& peer, const VersionVector& batches) const {
  const Ack* ack = ack_of(peer.writer);
  return ack != nullptr && covers(ack->durable, batches) &&
         !ledger_.history().fork_in(ack->durable);
}

// Every run of a member begins with a batch, so the history remembers it across restarts.
bool Reports::is_never_heard(const Peer& peer) const {
  if (heard_.contains(peer.writer) || number_in(ledger_.applied(), peer.writer) > 0) return false;
  return std::ranges::none_of(heard_, [&](const auto& other) {
    return number_in(other.second.report.ack->durable, peer.writer) > 0;
  });
}

VersionVector Reports::held_by_all() const {
  VersionVector held = ledger_.applied();
  for (const Peer& peer : ledger_.peers()) {
    const Ack* ack = ack_of(peer.writer);
    if (ack == nullptr) return {};
    meet(held, ack->durable);
  }
  return held;
}

Milliseconds Reports::horizon() {
  Milliseconds horizon = INT64_MAX;
  std::map<ReplicaId, Heard> kept;
  for (const Peer& peer : ledger_.peers()) {
    const Ack* ack = ack_of(peer.writer);
    auto node = heard_.extract(peer.writer);
    if (ack != nullptr &&
        number_in(ack->durable, peer.writer) <= number_in(ledger_.applied(), peer.writer)) {
      node.mapped().applied_until = node.mapped().report.time;
    }
    horizon = std::min(horizon, node ? node.mapped().applied_until : 0);
    kept.insert(std::move(node));
  }
  heard_ = std::move(kept);
  return horizon;
}

}  // namespace joinery::replication
