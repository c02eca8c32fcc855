#include "replication/homes/succession.hpp"

#include "replication/homes/prefix_text.hpp"

namespace joinery::replication {
namespace {

constexpr Milliseconds kOrderPatience = 10'000;
constexpr Milliseconds kTimeToYieldToForce = 2000;
constexpr Milliseconds kRequestInterval = 250;
constexpr Milliseconds kTimeForStandby = 3000;
constexpr std::uint64_t kTermsSkippedByForce = 1000;

}  // namespace

Succession::Succession(Core& core, Arbiter& arbiter, HomeOrder order, Cause cause)
    : core_(core), arbiter_(arbiter), order_(std::move(order)), cause_(cause) {
  const Term* old = table().home_of(order_.prefix);
  was_leased_ = old != nullptr && old->is_leased;
}

std::vector<Stamp> Succession::current_terms() const {
  std::vector<Stamp> terms;
  for (const HomeTable::Entry* entry : table().across(order_.prefix))
    terms.push_back(entry->second.id);
  return terms;
}

bool Succession::is_leased() const {
  return core_.env.settings().has_arbiter && !order_.standby.empty();
}

bool Succession::wait_for(std::string what) {
  awaited_ = std::move(what);
  return false;
}

bool Succession::end(std::string error) {
  if (std::exchange(stage_, Stage::over) != Stage::over) *outcome_ = {true, std::move(error)};
  return false;
}

void Succession::step(Tenure* tenure) {
  if (stage_ == Stage::opened) {
    wait_until_served(tenure);
    return;
  }
  if (current_terms() != old_terms_)
    end("TRYAGAIN another change to these keys came first; see CRDT.HOME LIST");
  if (stage_ == Stage::stopping && has_cells() && stop_writers(tenure)) {
    stage_ = Stage::claiming;
    held_ = core_.ledger.visible();
  }
  if (stage_ == Stage::claiming && claim()) stage_ = Stage::outwaiting;
  if (stage_ == Stage::outwaiting && outwait()) open();
  if (cause_ == Cause::order && stage_ < Stage::outwaiting && age() > kOrderPatience)
    end(fmt::format("TIMEOUT it has waited 10 seconds for {}", awaited_));
}

// A node that lacks the keys waits for a copy. A forced order goes on without one, unless a peer
// that can be reached has them.
bool Succession::has_cells() {
  if (!table().lacks(order_.prefix)) return true;
  for (const Peer& peer : core_.ledger.peers()) {
    if (core_.tunnels.can_reach(peer.writer) && !table().lacks(peer.writer, order_.prefix))
      return wait_for(fmt::format("a copy of the keys, which {} has", peer.name));
  }
  return order_.is_forced || wait_for("a copy of the keys");
}

bool Succession::stop_writers(Tenure* tenure) {
  const Term* old = table().home_of(order_.prefix);
  for (const HomeTable::Entry* other : table().across(order_.prefix)) {
    const bool is_in_the_way =
        old == nullptr ? other->second.has_home
                       : &other->second != old && cause_ == Cause::order && !order_.is_forced;
    if (is_in_the_way)
      return end(fmt::format("ERR the prefix overlaps {}, and homes cannot overlap",
                             text_of(other->first)));
  }
  if (old != nullptr) return stop_home(*old, tenure);
  return order_.has_home ? stop_all_members() : end("ERR that prefix has no home");
}

// A member stops as soon as it has the proposal, and its stance then shows that it has.
bool Succession::stop_all_members() {
  const auto is_away = [&](const Peer& peer) { return !core_.tunnels.can_reach(peer.writer); };
  const std::vector<Peer>& peers = core_.ledger.peers();
  if (const auto away = std::ranges::find_if(peers, is_away);
      away != peers.end() && !order_.is_forced) {
    const std::string error = fmt::format(
        "TRYAGAIN {} cannot be reached, and may be writing to these keys; with FORCE, those "
        "writes are lost",
        away->name);
    return age() > kTimeToYieldToForce ? end(error) : wait_for(away->name);
  }
  if (!is_alone_in_proposing()) return false;
  if (!proposal_) proposal_ = table().next_number(order_.prefix);
  const PrefixMap<Proposal>& own = table().stance_of(core_.ledger.writer()).proposals;
  const auto made = own.find(order_.prefix);
  if (made == own.end() || made->second.number != proposal_) return wait_for("its own proposal");

  for (const Peer& peer : peers) {
    const bool has_stopped = number_in(table().stance_of(peer.writer).known,
                                       core_.ledger.writer()) >= made->second.batch;
    const bool is_passed_over = order_.is_forced && (is_away(peer) || age() > kTimeToYieldToForce);
    if (!has_stopped && !is_passed_over)
      return wait_for(fmt::format("{} to stop writing to the keys; is anyone paused?", peer.name));
  }
  return order_.is_forced || core_.reports.is_roster_agreed() ||
         wait_for("all members to confirm the member list");
}

// If two proposals overlap, each proposer sees the other's before all have acknowledged its own.
bool Succession::is_alone_in_proposing() {
  for (const Peer& peer : core_.ledger.peers()) {
    for (const auto& [prefix, proposal] : table().stance_of(peer.writer).proposals) {
      if (order_.is_forced || !prefix.overlaps(order_.prefix) || !table().stands(prefix, proposal))
        continue;
      if (proposal_ && peer.writer < core_.ledger.writer()) return wait_for(peer.name);
      return end(fmt::format("TRYAGAIN {} is giving {} a home", peer.name, text_of(prefix)));
    }
  }
  return true;
}

bool Succession::stop_home(const Term& old, Tenure* tenure) {
  const std::string home = name_of_writer(old.id.writer);
  if (was_leased_ && !core_.env.settings().has_arbiter && !order_.is_forced) {
    return cause_ == Cause::order &&
           end(fmt::format("ERR this home uses etcd, and {} has no --etcd", core_.env.name()));
  }
  if (!order_.has_home && old.id.writer != core_.ledger.writer())
    return end(fmt::format("TRYAGAIN the home has moved to {}", home));
  if (tenure != nullptr && !tenure->handover()) {
    tenure->set_paused(true);
    is_unopposed_ = tenure->has_stopped();
    return is_unopposed_ || wait_for("its last replies");
  }
  if (cause_ == Cause::unused_title) return true;
  if (cause_ == Cause::failover) return covers(core_.ledger.applied(), old.needs);

  const Handover* handover = table().handover_of(order_.prefix);
  const bool is_named = handover != nullptr && handover->successor == core_.ledger.writer();
  is_unopposed_ = is_named && covers(core_.ledger.applied(), handover->needs);
  if (is_unopposed_) return true;
  const bool is_reached = core_.tunnels.can_reach(old.id.writer);
  if (order_.is_forced && (!is_reached || age() > kTimeToYieldToForce)) return true;
  if (cause_ == Cause::order && !is_named && !is_reached && age() > kTimeToYieldToForce) {
    return end(fmt::format(
        "TRYAGAIN the home, {}, cannot be reached; with FORCE, its last writes may be lost",
        handover == nullptr ? home : name_of_writer(handover->successor)));
  }
  if (core_.env.now() >= next_request_) {
    next_request_ = core_.env.now() + kRequestInterval;
    core_.packets.send(old.id.writer, Want{is_named ? handover->needs : VersionVector()});
    core_.packets.send(old.id.writer, HandoverRequest{order_.prefix, old.id, order_.standby});
  }
  return wait_for(fmt::format("{} to hand over; is anyone paused?", home));
}

// The other side of a partition may go on to change the home too, and must not win by that.
std::uint64_t Succession::least_number() const {
  return table().next_number(order_.prefix) + (takes_by_force() ? kTermsSkippedByForce : 0);
}

bool Succession::claim() {
  const bool needs_title = was_leased_ || is_leased() || cause_ == Cause::unused_title;
  if (!needs_title || !core_.env.settings().has_arbiter) {
    term_ = {least_number(), core_.ledger.writer()};
    return true;
  }
  const std::optional<Arbiter::Reading> reading = arbiter_.reading_of(order_.prefix);
  // After a crash it would go on from the title, with whatever it then held.
  if (!covers(core_.ledger.durable().durable, held_)) return wait_for("its disk");
  // The swap's answer may have been lost.
  if (reading && swap_ && reading->stored.title.term == term_) {
    claimed_at_ = core_.env.now();
    return true;
  }
  const bool is_pending = swap_ && swap_->state == ArbiterRequest::State::pending;
  if (reading && !is_pending && may_replace(reading->stored.title)) {
    const Title& old = reading->stored.title;
    const Stamp term{std::max({least_number(), old.term.time + 1, term_.time + 1}),
                     core_.ledger.writer()};
    // Whoever has a later title may have served under it.
    const bool is_forced =
        takes_by_force() || (old.term > table().term_over(order_.prefix) &&
                             (old.is_forced || old.term.writer != core_.ledger.writer()));
    if (Arbiter::Request swap =
            arbiter_.swap(order_.prefix, {.term = term, .is_forced = is_forced})) {
      swap_ = std::move(swap);
      term_ = term;
      replaced_ = old;
    }
  }
  return wait_for(fmt::format("etcd {}", arbiter_.failure()));
}

bool Succession::may_replace(const Title& title) {
  const Stamp old = table().term_over(order_.prefix);
  const bool is_later = title.term > old;
  if (order_.is_forced || (is_later && title.term.writer == core_.ledger.writer())) return true;
  if (cause_ == Cause::unused_title) return end("TRYAGAIN the title is another's");
  if (is_later && (was_leased_ || title.is_forced)) {
    return cause_ != Cause::handover &&
           end(fmt::format("TRYAGAIN {} is taking over; if it is gone, use FORCE",
                           name_of_writer(title.term.writer)));
  }
  return cause_ != Cause::failover ||
         (title.term == old && title.in_step == core_.ledger.writer()) ||
         end("TRYAGAIN the standby is out of step");
}

bool Succession::outwait() {
  if (!swap_) return true;
  arbiter_.reading_of(order_.prefix);  // Which keeps the lease fresh.
  const bool has_old_home_stopped =
      !was_leased_ || is_unopposed_ || table().handover_of(order_.prefix) != nullptr;
  const bool could_another_serve = replaced_.term > table().term_over(order_.prefix);
  return (has_old_home_stopped && !could_another_serve) ||
         core_.env.now() - claimed_at_ > Arbiter::kTimeToOutwaitLease;
}

void Succession::open() {
  const Ledger& ledger = core_.ledger;
  core_.ledger.seal();
  Opening opening{.prefix = order_.prefix,
                  .term = {.id = term_,
                           .has_home = order_.has_home,
                           .standby = order_.standby,
                           .is_leased = is_leased()},
                  .lineage = table().lineage(order_.prefix),
                  .stopped = {ledger.writer()}};
  Term& term = opening.term;
  VersionVector after = table().sources();
  for (const HomeTable::Entry* old : table().across(order_.prefix)) {
    join(term.tips, old->second.tips);
    term.last_forced = std::max(term.last_forced, old->second.last_forced);
    term.skipped = old->second.skipped;
  }
  join(after, term.tips);
  if (swap_ ? swap_->swap->second.title.is_forced : takes_by_force()) term.last_forced = term_;

  if (table().has_homeless_keys(order_.prefix)) {
    after = ledger.applied();
    term.skipped.clear();
    const PrefixMap<Proposal>& own = table().stance_of(ledger.writer()).proposals;
    for (const Peer& peer : ledger.peers()) {
      const bool has_stopped =
          proposal_ && number_in(table().stance_of(peer.writer).known, ledger.writer()) >=
                           own.at(order_.prefix).batch;
      (has_stopped ? opening.stopped : term.skipped).insert(peer.writer);
    }
  }
  stage_ = Stage::opened;
  opened_at_ = core_.env.now();
  core_.ledger.write_note({.after = std::move(after), .opening = std::move(opening)});
}

void Succession::wait_until_served(const Tenure* tenure) {
  const Ledger& ledger = core_.ledger;
  if (!table().is_current(order_.prefix, term_)) {
    end("TRYAGAIN another change to these keys has followed; see CRDT.HOME LIST");
    return;
  }
  if (number_in(ledger.durable().durable, term_.writer) < table().terms().at(order_.prefix).opened)
    return;
  const Peer* standby = ledger.peer_named(order_.standby);
  const bool is_standby_coming = standby != nullptr && core_.tunnels.can_reach(standby->writer) &&
                                 core_.env.now() - opened_at_ < kTimeForStandby;
  if (!order_.has_home || (tenure != nullptr && tenure->is_serving() &&
                           (tenure->is_standby_in_step() || !is_standby_coming))) {
    end("");
  } else if (core_.env.now() - opened_at_ > kOrderPatience) {
    end("TIMEOUT it is the home now, but does not serve; see CRDT.HOME LIST");
  }
}

}  // namespace joinery::replication
