#include "replication/homes/standby.hpp"

#include "replication/homes/prefix_text.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kProbeInterval = 500;
constexpr Milliseconds kLagToComeIn = 1000;
constexpr Milliseconds kLagToGoOut = 2000;

}  // namespace

// Unless the term has only just opened, the title may say that the standby is in step, now or once
// an earlier swap arrives. So replies wait for it from the start.
Standby::Standby(Core& core, Arbiter& arbiter, Probes& probes, Prefix prefix, const Term& term)
    : core_(core),
      arbiter_(arbiter),
      probes_(probes),
      prefix_(std::move(prefix)),
      term_(term.id),
      name_(term.standby),
      is_leased_(term.is_leased),
      unawaited_(core.ledger.visible()) {
  if (is_leased_ && term.opened <= number_in(core.ledger.durable().durable, term.id.writer)) {
    awaited_ = peer() == nullptr ? ReplicaId(name_) : peer()->writer;
  } else {
    marked_ = ReplicaId();
  }
}

const Peer* Standby::peer() const { return core_.ledger.peer_named(name_); }

bool Standby::is_held_by(const ReplicaId& member, const VersionVector& batches) const {
  const Holding* holding = probes_.holding_of(member);
  if (holding == nullptr) return false;
  const auto term = holding->standing_by.find(prefix_);
  return term != holding->standing_by.end() && term->second == term_ &&
         covers(holding->durable, batches);
}

void Standby::ask_about(const VersionVector& batches) {
  if (!has_cleared(batches)) probes_.ask(*awaited_, {batches});
}

void Standby::work(bool has_lease) {
  const Peer* standby = peer();
  if (standby != nullptr) check(*standby, has_lease);
  const bool is_reached = standby != nullptr && core_.tunnels.can_reach(standby->writer);
  const auto tell = [&](std::string_view state) {
    return fmt::format("{}, the standby for {}, is {}", name_, text_of(prefix_), state);
  };

  if (!awaited_) {
    if (!mark({}) || !is_reached || lag_.value_or(kLagToComeIn) >= kLagToComeIn) return;
    awaited_ = standby->writer;
    unawaited_ = core_.ledger.visible();
    ask_about(unawaited_);
  } else if (!is_reached || standby->writer != *awaited_ || lag_ > kLagToGoOut) {
    if (!mark({})) return;
    awaited_.reset();
    lag_.reset();
    core_.env.warn(tell("out of step, so replies no longer wait for it, and it cannot take over"));
  } else if (const bool was_in = is_in_step();
             (was_in || is_held_by(*awaited_, unawaited_)) && mark(*awaited_) && !was_in) {
    core_.env.inform(tell("in step"));
  }
}

void Standby::check(const Peer& standby, bool has_lease) {
  const Milliseconds now = core_.env.listening_time();
  if (check_) {
    if (!covers(core_.ledger.durable().durable, check_->batches)) check_->since = now;
    if (probes_.answers_from(standby.writer) > check_->answers &&
        is_held_by(standby.writer, check_->batches)) {
      lag_ = now - std::exchange(check_, std::nullopt)->since;
    } else if (now - check_->since > lag_.value_or(kLagToComeIn)) {
      lag_ = now - check_->since;
    }
  }
  if (core_.env.now() < next_probe_) return;
  next_probe_ = core_.env.now() + kProbeInterval;
  Probe probe{core_.ledger.visible()};
  if (!check_) check_ = {probe.batches, now, probes_.answers_from(standby.writer)};
  if (has_lease) probe.leased[prefix_] = term_;
  probes_.ask(standby.writer, std::move(probe));
}

// Returns whether the title says so. Only a swap that has worked is proof, since it makes any
// earlier one fail that is still on its way.
bool Standby::mark(const ReplicaId& in_step) {
  if (!is_leased_) {
    marked_ = in_step;
    return true;
  }
  if (swap_) {
    if (swap_->state == ArbiterRequest::State::pending) return false;
    if (swap_->state == ArbiterRequest::State::done) marked_ = swap_->swap->second.title.in_step;
    swap_.reset();
  }
  const std::optional<Arbiter::Reading> reading = arbiter_.reading_of(prefix_);
  if (marked_ == in_step && (!reading || (reading->stored.title.term == term_ &&
                                          reading->stored.title.in_step == in_step)))
    return true;
  swap_ = arbiter_.swap(prefix_, {term_, in_step});
  if (swap_) marked_.reset();
  return false;
}

}  // namespace joinery::replication
