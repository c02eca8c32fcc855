#include "replication/hub/repair_requester.hpp"

namespace joinery::replication::hub {
namespace {

// What is still missing after this long is not merely on its way.
constexpr Milliseconds kLookInterval = 200;
constexpr Milliseconds kTimeToGreet = 1000;
constexpr Milliseconds kShortestPatience = 2000;
constexpr Milliseconds kLongestPatience = 30'000;
constexpr Milliseconds kPatienceWithTheAbsent = 600'000;

}  // namespace

bool RepairRequester::review() {
  if (site_.now < next_look_ || site_.ledger.is_loading() || site_.snapshot_source != nullptr)
    return false;
  next_look_ = site_.now + kLookInterval + site_.survey_interval();
  look();
  return true;
}

void RepairRequester::look() {
  const Ledger& ledger = site_.ledger;
  const bool is_joining = ledger.member_state().is_joining;
  const std::vector<Offering> all = offerings();
  VersionVector missed;
  for (const Offering& offering : all) join(missed, offering.batches);
  const bool is_overdue = is_joining || !covers(ledger.applied(), missed_);
  missed_ = std::move(missed);

  const bool is_being_helped =
      std::exchange(progress_, receiver_.progress()) != receiver_.progress();
  if (is_being_helped || !is_overdue) patience_ = 0;
  if (is_being_helped || !is_overdue || all.empty() || (is_joining && !site_.is_roster_agreed()))
    return;

  const Offering& chosen = choose(all);
  const bool is_absent = !directory_.is_there(chosen.helper->name);
  if (is_absent && site_.now - connected_at_ < kTimeToGreet) return;
  if (!is_absent &&
      absent_helper_ == chosen.helper->name) {  // It has come, and will find the request.
    absent_helper_.clear();
    asked_at_ = site_.now;
    patience_ = kShortestPatience;
  }
  const bool is_first_chance = !absent_helper_.empty() && !is_absent;
  if (site_.now - asked_at_ < patience_ && !is_first_chance) return;
  asked_at_ = site_.now;
  absent_helper_ = is_absent ? chosen.helper->name : "";
  patience_ = is_absent ? kPatienceWithTheAbsent
                        : std::clamp(is_first_chance ? 0 : 2 * patience_, kShortestPatience,
                                     kLongestPatience);
  RepairRequest request{is_joining, ledger.applied()};
  for (const auto& entry : chosen.batches) request.writers.insert(entry.first);
  outbox_.post(Lane::mail, chosen.helper->name, std::move(request));
}

// How far some writers' batches may be asked for. One that is there is not gone round: it may have
// paused, or be about to publish.
std::map<ReplicaId, std::uint64_t> RepairRequester::limits(const VersionVector& early) const {
  const Ledger& ledger = site_.ledger;
  std::map<ReplicaId, std::uint64_t> due;
  for (const Peer& peer : ledger.peers()) {
    const Directory::Contact& entry = directory_.contact_of(peer.name);
    if (directory_.is_there(peer.name) && !ledger.member_state().is_joining)
      due[peer.writer] =
          entry.withholds ? 0 : std::max(entry.published, number_in(early, peer.writer));
  }
  for (const auto& entry : site_.too_early) due[entry.first] = 0;

  return due;
}

std::vector<RepairRequester::Offering> RepairRequester::offerings() const {
  const Ledger& ledger = site_.ledger;
  const VersionVector early = receiver_.early();
  const std::map<ReplicaId, std::uint64_t> due = limits(early);
  std::vector<Offering> all;
  for (const Peer& peer : ledger.peers()) {
    const Directory::Contact& entry = directory_.contact_of(peer.name);
    const Ack* ack = site_.reports.ack_of(peer.writer);
    if (!entry.problem.empty() || (entry.withholds && directory_.is_there(peer.name)) ||
        site_.too_early.contains(peer.writer))
      continue;
    Offering offering{&peer};
    const auto offer = [&](const ReplicaId& writer, std::uint64_t number) {
      if (number <= number_in(ledger.applied(), writer)) return;
      if (const auto limit = due.find(writer); limit != due.end())
        number = std::min(number, limit->second);
      if (number > number_in(ledger.applied(), writer)) raise(offering.batches, writer, {number});
    };
    offer(peer.writer, number_in(early, peer.writer));
    if (ack != nullptr && !covers(ledger.applied(), ack->durable)) {
      for (const auto& [writer, head] : ack->durable) offer(writer, head.number);
    }
    if (!offering.batches.empty()) all.push_back(std::move(offering));
  }
  return all;
}

// Any who is there, which spreads the work and gets round one who cannot help. Or else the last
// seen.
const RepairRequester::Offering& RepairRequester::choose(const std::vector<Offering>& offerings) {
  std::vector<const Offering*> there;
  for (const Offering& offering : offerings) {
    if (directory_.is_there(offering.helper->name)) there.push_back(&offering);
  }
  if (!there.empty()) return *there[site_.keyspace.random()() % there.size()];
  return *std::ranges::max_element(offerings, {}, [&](const Offering& offering) {
    const auto heard = site_.reports.all().find(offering.helper->writer);
    return heard == site_.reports.all().end() ? 0 : heard->second.report.time;
  });
}

}  // namespace joinery::replication::hub
