#include "replication/homes/tenure.hpp"

namespace joinery::replication {
namespace {

using keyspace::Clearance;

constexpr Milliseconds kLongestWaitForClearance = 10'000;

}  // namespace

Tenure::Tenure(Core& core, Arbiter& arbiter, Probes& probes, const Prefix& prefix, const Term& term)
    : core_(core),
      arbiter_(arbiter),
      prefix_(prefix),
      term_(term.id),
      standby_name_(term.standby),
      is_leased_(term.is_leased) {
  if (!term.standby.empty()) standby_.emplace(core, arbiter, probes, prefix, term);
  if (is_leased_) read_title();
}

Tenure::~Tenure() {
  if (open_) *open_ = Clearance::lost;
  for (const Round& round : rounds_) *round.clearance = Clearance::lost;
}

keyspace::Ticket Tenure::ticket() {
  if (!open_) open_ = std::make_shared<Clearance>(Clearance::pending);
  return open_;
}

void Tenure::hand_over_to(const ReplicaId& successor, const std::string& standby) {
  if (!handover_) handover_ = {term_, successor, standby};
}

void Tenure::end_round() {
  if (!open_) return;
  rounds_.push_back(
      {std::exchange(open_, nullptr), core_.ledger.visible(), core_.env.listening_time()});
  if (standby_) standby_->ask_about(rounds_.back().batches);
}

bool Tenure::work() {
  if (is_leased_) read_title();
  if (standby_ && !is_title_taken_ && !(is_paused_ && has_stopped())) standby_->work(has_lease());
  end_round();
  const std::size_t before = rounds_.size();
  while (!rounds_.empty()) {
    const Clearance clearance = clearance_of(rounds_.front());
    if (clearance == Clearance::pending) break;
    *rounds_.front().clearance = clearance;
    rounds_.pop_front();
  }
  return rounds_.size() != before;
}

Clearance Tenure::clearance_of(const Round& round) const {
  const bool is_held = covers(core_.ledger.durable().durable, round.batches) &&
                       (!standby_ || standby_->has_cleared(round.batches));
  if (is_held && has_lease()) return Clearance::given;
  const bool is_hopeless =
      (is_title_taken_ && !has_lease()) ||
      (standby_ && core_.env.listening_time() - round.began_at > kLongestWaitForClearance);
  return is_hopeless ? Clearance::lost : Clearance::pending;
}

// Whoever has taken the title need not wait out the lease, once this node says that it has stopped.
void Tenure::read_title() {
  const std::optional<Arbiter::Reading> reading = arbiter_.reading_of(prefix_);
  if (!reading) return;
  const Stamp& named = reading->stored.title.term;
  if (named == term_ && !is_title_taken_) lease_end_ = reading->asked_at + Arbiter::kLease;
  // An arbiter that has lost its data may have given an earlier home a lease.
  if (named == term_ && has_seen_earlier_title_)
    lease_start_ = core_.env.now() + Arbiter::kTimeToOutwaitLease;
  has_seen_earlier_title_ = reading->stored.revision != 0 && named < term_;
  if (named <= term_) return;
  is_title_taken_ = true;
  if (named.writer == term_.writer || !core_.ledger.is_member(named.writer)) return;
  const bool is_standby = name_of_writer(named.writer) == standby_name_;
  hand_over_to(named.writer, is_standby ? core_.env.name() : standby_name_);
}

}  // namespace joinery::replication
