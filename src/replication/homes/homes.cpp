#include "replication/homes/homes.hpp"

#include "replication/homes/prefix_text.hpp"

#include <boost/hana/functional/overload.hpp>

namespace joinery::replication {
namespace {

constexpr Milliseconds kHomesReviewInterval = 10;
constexpr std::size_t kTermsPerMillisecond = 10;  // Many terms are looked at less often.

// Longer than a home takes to mark out a standby that it cannot reach, so that a home which lives
// stays.
constexpr Milliseconds kSilenceBeforeFailover = 3200;

}  // namespace

void Homes::start() {
  for (const auto& [prefix, term] : table().terms()) logged_terms_[prefix] = term.id;
  core_.ledger.on_homes_change = [this] { follow_table(); };
  follow_table();
}

Tenure* Homes::tenure_of(const Prefix& prefix) {
  const auto found = tenures_.find(prefix);
  return found == tenures_.end() ? nullptr : &found->second;
}

std::shared_ptr<const OrderOutcome> Homes::order(HomeOrder order) {
  const auto at_once = [](std::string error) {
    return std::make_shared<const OrderOutcome>(OrderOutcome{true, std::move(error)});
  };
  const Prefix prefix = order.prefix;
  if (core_.self.is_halted()) return at_once("ERR this node has stopped replicating");
  if (table().terms().size() >= kMaxPrefixes && !table().terms().contains(prefix))
    return at_once(fmt::format("ERR at most {} prefixes can ever be given homes", kMaxPrefixes));
  if (const auto under_way = successions_.find(prefix); under_way != successions_.end()) {
    if (!order.is_forced && !under_way->second.has_opened())
      return at_once("TRYAGAIN a change to that home is under way");
    successions_.erase(under_way);
  }
  const Term* term = table().home_of(prefix);
  if (const Tenure* tenure = tenure_of(prefix);
      tenure != nullptr && tenure->is_serving() && order.has_home &&
      term->standby == order.standby && table().across(prefix).size() == 1 &&
      term->is_leased == (core_.env.settings().has_arbiter && !order.standby.empty()))
    return at_once("");
  return successions_
      .try_emplace(prefix, core_, arbiter_, std::move(order), Succession::Cause::order)
      .first->second.outcome();
}

bool Homes::work(bool may_serve) {
  take_packets();
  const bool has_changed = std::exchange(may_serve_, may_serve) != may_serve;
  if (table().state().empty() && successions_.empty()) return false;

  arbiter_.work();
  if (!core_.self.is_halted()) probes_.answer();
  if (has_changed) follow_table();
  for (auto& entry : tenures_) clearances_ += entry.second.work() ? 1U : 0U;

  const Ledger& ledger = core_.ledger;
  const bool may_write = ledger.has_begun() && !ledger.is_loading() && !core_.self.is_halted() &&
                         !core_.env.keyspace().is_merging() && !core_.env.is_disk_failing();
  const bool is_changing = has_table_changed_ || !successions_.empty() ||
                           std::ranges::any_of(tenures_ | std::views::values, &Tenure::is_stopping);
  if (is_changing || core_.env.now() >= next_review_) {
    next_review_ = core_.env.now() + kHomesReviewInterval +
                   static_cast<Milliseconds>(table().terms().size() / kTermsPerMillisecond);
    if (may_serve) begin_successions();
    if (may_write) step_successions();
    set_routes();
    tell_troubles();
  }
  if (!may_write) return false;
  if (has_spare_archives_ && table().state().lacking.empty()) core_.ledger.discard_spare_archives();
  has_spare_archives_ = !table().state().lacking.empty();
  return copier_.step() || has_table_changed_;
}

void Homes::take_packets() {
  for (Packet& packet : core_.packets.take_arrived()) {
    std::visit(boost::hana::overload(
                   [&](Segment& segment) {
                     core_.tunnels.take(packet.from, packet.run, std::move(segment));
                   },
                   [](Want& /*want*/) {}, [&](HandoverRequest& request) { take(packet, request); },
                   [&](Troubles& troubles) { take(packet, std::move(troubles)); },
                   [&](auto& other) { probes_.take(packet, other); }),
               packet.body);
  }
  core_.tunnels.deliver();
}

void Homes::take(const Packet& packet, const HandoverRequest& request) {
  const auto own = successions_.find(request.prefix);
  Tenure* tenure = tenure_of(request.prefix);
  if (tenure != nullptr && tenure->term() == request.term && !tenure->is_stopping() &&
      (own == successions_.end() || own->second.has_opened()))
    tenure->hand_over_to(packet.from, request.standby);
}

// At once, so that no command runs here that the table no longer allows.
void Homes::follow_table() {
  has_table_changed_ = true;
  log_changes();
  keep_tenures();
  set_routes();
}

void Homes::log_changes() {
  for (const auto& [prefix, term] : table().terms()) {
    if (std::exchange(logged_terms_[prefix], term.id) == term.id) continue;
    core_.env.inform(
        fmt::format("{} now has {}, in term {}{}{}", text_of(prefix),
                    term.has_home ? "its home at " + name_of_writer(term.id.writer) : "no home",
                    term.id.time, term.last_forced == term.id ? ", by force" : "",
                    table().state().lacking.contains(prefix)
                        ? "; this node's copy differed, so it is dropped and fetched again"
                        : ""));
  }
}

void Homes::keep_tenures() {
  const auto is_home = [&](const Prefix& prefix) {
    const Term* term = table().home_of(prefix);
    return may_serve_ && term != nullptr && term->id.writer == core_.ledger.writer() &&
           table().handover_of(prefix) == nullptr;
  };
  clearances_ += std::erase_if(tenures_, [&](const auto& entry) {
    return !is_home(entry.first) || !table().is_current(entry.first, entry.second.term());
  });
  for (const auto& [prefix, term] : table().terms()) {
    if (is_home(prefix)) tenures_.try_emplace(prefix, core_, arbiter_, probes_, prefix, term);
  }
}

void Homes::begin_successions() {
  const auto begin = [&](const Prefix& prefix, std::string standby, Succession::Cause cause) {
    successions_.try_emplace(prefix, core_, arbiter_,
                             HomeOrder{.prefix = prefix, .standby = std::move(standby)}, cause);
  };
  for (const auto& [prefix, term] : table().terms()) {
    if (!term.has_home || successions_.contains(prefix)) continue;
    const Handover* handover = table().handover_of(prefix);
    const std::string home = name_of_writer(term.id.writer);
    if (handover != nullptr && handover->successor == core_.ledger.writer()) {
      begin(prefix, handover->standby, Succession::Cause::handover);
    } else if (has_unused_title(prefix, term)) {
      begin(prefix, term.standby == core_.env.name() ? home : term.standby,
            Succession::Cause::unused_title);
    } else if (should_fail_over(prefix, term)) {
      core_.env.warn(fmt::format("{} has stopped serving {}; taking over once its lease has ended",
                                 home, text_of(prefix)));
      begin(prefix, home, Succession::Cause::failover);
    }
  }
}

// Only the home and the standby ask, until a handover shows that nobody serves.
bool Homes::has_unused_title(const Prefix& prefix, const Term& term) {
  const bool is_concerned = table().handover_of(prefix) != nullptr ||
                            (term.is_leased && (term.id.writer == core_.ledger.writer() ||
                                                term.standby == core_.env.name()));
  if (!is_concerned || !core_.env.settings().has_arbiter) return false;
  const std::optional<Arbiter::Reading> reading = arbiter_.reading_of(prefix);
  return reading && reading->stored.title.term > term.id &&
         reading->stored.title.term.writer == core_.ledger.writer();
}

// After etcd has been away, the home gets as long again to renew its lease.
bool Homes::should_fail_over(const Prefix& prefix, const Term& term) {
  if (!term.is_leased || term.standby != core_.env.name() || !core_.env.settings().has_arbiter)
    return false;
  const Milliseconds silence = probes_.silence_of(prefix, term.id);
  const std::optional<Arbiter::Reading> reading = arbiter_.reading_of(prefix);
  if (!reading) return false;
  const Title& title = reading->stored.title;
  if (title.term != term.id || title.in_step != core_.ledger.writer()) {
    probes_.end_silence_of(prefix, term.id);
    return false;
  }
  return std::min(silence, arbiter_.answering_for()) >= kSilenceBeforeFailover;
}

void Homes::step_successions() {
  for (auto& [prefix, succession] : successions_) {
    if (may_serve_) succession.step(tenure_of(prefix));
  }
  std::erase_if(successions_, [](const auto& entry) { return entry.second.is_over(); });
  for (auto& [prefix, tenure] : tenures_) {
    if (!successions_.contains(prefix)) tenure.set_paused(false);
  }
  declare();
}

// Writes this node's stance, if it has anything new to say.
void Homes::declare() {
  const Ledger& ledger = core_.ledger;
  const Stance& old = table().stance_of(ledger.writer());
  Stance stance{.known = old.known};
  for (const auto& [prefix, succession] : successions_) {
    const std::optional<std::uint64_t> number = succession.proposal();
    if (!number) continue;
    const auto made = old.proposals.find(prefix);
    const bool is_made = made != old.proposals.end() && made->second.number == number;
    stance.proposals[prefix] = is_made ? made->second : Proposal{*number};
  }
  for (const auto& [prefix, handover] : old.handovers) {
    if (table().is_current(prefix, handover.term)) stance.handovers[prefix] = handover;
  }
  for (const auto& [prefix, tenure] : tenures_) {
    if (tenure.handover() && tenure.has_stopped())
      (stance.handovers[prefix] = *tenure.handover()).needs = ledger.visible();
  }
  for (const Prefix& prefix : table().state().lacking)
    stance.lacks[prefix] = table().terms().at(prefix).id;

  const bool has_news = std::exchange(has_table_changed_, false) && owes_acknowledgement();
  if (stance == old && !has_news) return;
  join(stance.known, table().sources());
  core_.ledger.write_note({.after = stance.known, .stance = stance});
}

// This node acknowledges a proposal to show that it has stopped writing to the keys, and the end of
// a home before it writes to them again.
bool Homes::owes_acknowledgement() const {
  const ReplicaId& self = core_.ledger.writer();
  const VersionVector& known = table().stance_of(self).known;
  for (const auto& [member, stance] : table().state().stances) {
    for (const Proposal& proposal : stance.proposals | std::views::values) {
      if (member != self && number_in(known, member) < proposal.batch) return true;
    }
  }
  return std::ranges::any_of(table().terms() | std::views::values, [&](const Term& term) {
    return !term.has_home && !table().admits(term, self);
  });
}

}  // namespace joinery::replication
