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
  if (core_.env.now() < next_look_ || !core_.intake.may_ask_for_snapshot()) return false;
  next_look_ = core_.env.now() + kLookInterval + core_.reports.survey_interval();
  look();
  return true;
}

void RepairRequester::look() {
  const Ledger& ledger = core_.ledger;
  const bool is_joining = ledger.member_state().is_joining;
  const std::vector<Source> all = sources();
  VersionVector missed;
  for (const Source& source : all) join(missed, source.batches);
  const bool is_overdue = is_joining || !covers(ledger.applied(), missed_);
  missed_ = std::move(missed);

  const bool is_being_repaired =
      std::exchange(progress_, receiver_.progress()) != receiver_.progress();
  if (is_being_repaired || !is_overdue) patience_ = 0;
  if (is_being_repaired || !is_overdue || all.empty() ||
      (is_joining && !core_.reports.is_roster_agreed()))
    return;

  const Source& chosen = choose(all);
  const bool is_absent = !directory_.is_present(chosen.peer->name);
  if (is_absent && core_.env.now() - connected_at_ < kTimeToGreet) return;
  if (!is_absent &&
      absent_source_ == chosen.peer->name) {  // It has come, and will find the request.
    absent_source_.clear();
    asked_at_ = core_.env.now();
    patience_ = kShortestPatience;
  }
  const bool is_first_chance = !absent_source_.empty() && !is_absent;
  if (core_.env.now() - asked_at_ < patience_ && !is_first_chance) return;
  asked_at_ = core_.env.now();
  absent_source_ = is_absent ? chosen.peer->name : "";
  patience_ = is_absent ? kPatienceWithTheAbsent
                        : std::clamp(is_first_chance ? 0 : 2 * patience_, kShortestPatience,
                                     kLongestPatience);
  RepairRequest request{is_joining, ledger.applied()};
  for (const auto& head : chosen.batches) request.writers.insert(head.first);
  outbox_.post(Lane::mail, chosen.peer->name, std::move(request));
}

// Up to which batch some writers' may be asked for. A writer that is present is not bypassed, since
// it may have paused, or be about to publish.
std::map<ReplicaId, std::uint64_t> RepairRequester::limits(const VersionVector& early) const {
  const Ledger& ledger = core_.ledger;
  std::map<ReplicaId, std::uint64_t> due;
  for (const Peer& peer : ledger.peers()) {
    const Directory::Contact& contact = directory_.contact_of(peer.name);
    if (directory_.is_present(peer.name) && !ledger.member_state().is_joining)
      due[peer.writer] =
          contact.withholds ? 0 : std::max(contact.published, number_in(early, peer.writer));
  }
  for (const auto& waiting : core_.clock_guard.waiting()) due[waiting.first] = 0;
  return due;
}

std::vector<RepairRequester::Source> RepairRequester::sources() const {
  const Ledger& ledger = core_.ledger;
  const VersionVector early = receiver_.early().heads();
  const std::map<ReplicaId, std::uint64_t> due = limits(early);
  std::vector<Source> all;
  for (const Peer& peer : ledger.peers()) {
    const Directory::Contact& contact = directory_.contact_of(peer.name);
    const Ack* ack = core_.reports.ack_of(peer.writer);
    if (!contact.problem.empty() || (contact.withholds && directory_.is_present(peer.name)) ||
        core_.clock_guard.waiting().contains(peer.writer))
      continue;
    Source source{&peer};
    const auto offer = [&](const ReplicaId& writer, std::uint64_t number) {
      if (number <= number_in(ledger.applied(), writer)) return;
      if (const auto limit = due.find(writer); limit != due.end())
        number = std::min(number, limit->second);
      if (number > number_in(ledger.applied(), writer)) raise(source.batches, writer, {number});
    };
    offer(peer.writer, number_in(early, peer.writer));
    if (ack != nullptr && !covers(ledger.applied(), ack->durable)) {
      for (const auto& [writer, head] : ack->durable) offer(writer, head.number);
    }
    if (!source.batches.empty()) all.push_back(std::move(source));
  }
  return all;
}

// A random member that is present, which spreads the work and gets round one that cannot help. If
// all are away, the one that was seen last.
const RepairRequester::Source& RepairRequester::choose(const std::vector<Source>& sources) {
  std::vector<const Source*> present;
  for (const Source& source : sources) {
    if (directory_.is_present(source.peer->name)) present.push_back(&source);
  }
  if (!present.empty()) return *present[core_.env.keyspace().random()() % present.size()];
  return *std::ranges::max_element(sources, {}, [&](const Source& source) {
    const auto heard = core_.reports.all().find(source.peer->writer);
    return heard == core_.reports.all().end() ? 0 : heard->second.report.time;
  });
}

}  // namespace joinery::replication::hub
