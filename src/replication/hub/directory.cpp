#include "replication/hub/directory.hpp"

#include "replication/hub/pace.hpp"
#include "replication/membership/admission.hpp"
#include "replication/receiving/intake.hpp"

#include <fmt/core.h>

namespace joinery::replication::hub {
namespace {

Hello hello_of(const Site& site, const Sender& sender, const Status& status) {
  return {.cluster = site.settings.cluster,
          .name = sender.name,
          .has_logical_clock = sender.has_logical_clock,
          .run = sender.run,
          .state = status.state,
          .applied = status.ack.durable};
}

}  // namespace

void Directory::take(const Sender& sender, const Status& status) {
  if (contacts_.size() >= 2 * kMaxMembers && !contacts_.contains(sender.name)) return;
  Contact& contact = contacts_[sender.name];
  if (contact.run == sender.run && status.serial <= contact.status) return;
  strangers_.erase(sender.name);

  const std::optional<Refusal> refusal = admit(sender, status);
  if (site_.is_halted()) return;
  const bool is_new_run = std::exchange(contact.run, sender.run) != sender.run;
  contact.status = status.serial;
  const Pace pace(site_);
  // One that goes on is brought up again well within this time.
  const bool is_settled = site_.now - contact.refused_at > 3 * pace.reminder;
  if (is_new_run || is_settled || status.ack.durable == site_.ledger.applied())
    contact.last_refusal.clear();
  // A stranger, and one who has halted, can see why for themselves.
  const bool is_worth_telling =
      sender.generation != 0 && status.state.halted_by.empty() && !strangers_.contains(sender.name);
  if (!refusal) {
    record(sender, status);
  } else if (is_worth_telling && (is_new_run || contact.problem.empty() ||
                                  site_.now - contact.refusal_sent_at > pace.reminder / 2)) {
    outbox_.post(Lane::mail, sender.name, RefusalPost{sender.run, *refusal});
    contact.refusal_sent_at = site_.now;
  }
  note(contact.problem, sender.name, refusal ? refusal->reason : "");
  retry_strangers();
}

std::optional<Refusal> Directory::admit(const Sender& sender, const Status& status) {
  const Hello hello = hello_of(site_, sender, status);
  const bool is_admitted = site_.ledger.member_state().generation != 0;
  if (!is_admitted && sender.generation == 0) return std::nullopt;
  if (auto refusal = mismatch(site_, hello, "")) return refusal;
  if (!is_admitted) {
    if (cluster_.origin != sender.origin)
      std::tie(cluster_, written_) = std::pair(Welcome{.origin = sender.origin}, VersionVector());
    cluster_.roster.merge(status.state.roster);
    join(written_, status.ack.durable);
  }
  if (!is_admitted || site_.ledger.member_state().roster.find(sender.name) == nullptr)
    strangers_[sender.name] = {sender, status};
  if (!is_admitted) return std::nullopt;
  if (sender.generation == 0 && !site_.is_halted()) {
    const Message answer = welcome_newcomer(site_, hello);
    return std::holds_alternative<Refusal>(answer) ? std::optional(std::get<Refusal>(answer))
                                                   : std::nullopt;
  }

  // What `joinery rejoin` needs to know costs an contact in the journal, so it is kept up to date
  // only once this node is out.
  const Head own = head_in(status.ack.durable, site_.ledger.writer());
  const bool is_out =
      site_.is_halted() || status.state.roster.has_dismissed(
                               site_.settings.name, site_.ledger.member_state().generation);
  if (own.run != site_.ledger.run() || is_out) site_.note_shared(status.ack.durable);
  if (site_.is_halted()) return std::nullopt;
  if (auto refusal = exclusion(site_, hello)) return refusal;
  if (auto objection = objection_to(site_, sender.peer(), status.ack.durable)) return objection;
  if (status.state.roster != site_.ledger.member_state().roster) site_.merge(status.state.roster);
  return std::nullopt;
}

void Directory::record(const Sender& sender, const Status& status) {
  Contact& contact = contacts_[sender.name];
  contact.published = status.bookmark.published;
  contact.withholds = status.pauses.hold(site_.settings.name);
  if (sender.generation == 0 || site_.ledger.member_state().generation == 0) return;
  site_.reports.take({sender.peer().writer, status.serial, status.time, status.ack}, site_.now,
                     site_.keyspace.now());
  const std::string unlisted = stranger(site_.settings.name, sender.name).reason;
  if (status.state.roster.find(site_.settings.name) == nullptr) {
    note_refusal(sender.name, unlisted);
  } else if (contact.last_refusal == unlisted) {
    contact.last_refusal.clear();
  }
}

void Directory::review() {
  look_for_welcome();
  retry_strangers();
}

// The member list changes by a status, by taking a member, or by an order given here.
void Directory::retry_strangers() {
  if (std::exchange(roster_, site_.ledger.roster_digest()) == site_.ledger.roster_digest()) return;
  for (const auto& [name, last] : std::exchange(strangers_, {})) {
    contacts_[name].status = 0;
    take(last.first, last.second);
  }
}

void Directory::look_for_welcome() {
  const MemberState& state = site_.ledger.member_state();
  if (state.generation != 0 || cluster_.roster.members.empty()) return;
  const std::string& name = site_.settings.name;
  const Membership* kept = cluster_.roster.find(name);
  if (kept != nullptr && kept->is_renewed_for(state.replaces)) return;  // A member will do that.
  if (const auto refusal = newcomer_refusal(cluster_.roster, written_, name, "the cluster")) {
    note(contacts_[name].problem, "the cluster", refusal->reason);
    return;
  }
  accept_welcome(site_, cluster_);
}

void Directory::take(const Sender& sender, const Heartbeat& beat) {
  Contact& contact = contacts_[sender.name];
  // The status of a run that was rolled back is passed over if it comes before that run's batches.
  const Ack* ack = site_.reports.ack_of(sender.peer().writer);
  if (contact.run != sender.run || contact.status < beat.status || ack == nullptr ||
      ack->run != sender.run) {
    if (!beat.is_leaving && !beat.has_arrived)
      outbox_.post(Lane::live, sender.name, StatusRequest());
  } else if (beat.serial != 0) {
    site_.reports.take({sender.peer().writer, beat.serial, beat.time, *ack}, site_.now,
                       site_.keyspace.now());
  }
  contact.heard_at = site_.now;
  contact.has_left = beat.is_leaving;
  contact.clock_skew = std::max<Milliseconds>(beat.wall_time, 0) - site_.keyspace.now();
}

void Directory::take(const Sender& sender, const RefusalPost& post) {
  if (post.run != site_.ledger.run()) return;
  if (post.refusal.halts) site_.halt(plain(post.refusal.reason));
  note_refusal(sender.name, post.refusal.reason);
}

void Directory::refuse(const Sender& sender, const Refusal& refusal) {
  if (site_.is_halted()) return;
  outbox_.post(Lane::mail, sender.name, RefusalPost{sender.run, refusal});
  note_refusal(sender.name, refusal.reason);
}

void Directory::note_refusal(const std::string& name, std::string reason) {
  note(contacts_[name].last_refusal, name, std::move(reason));
  contacts_[name].refused_at = site_.now;
}

void Directory::note(std::string& said, const std::string& name, std::string text) {
  text = plain(std::move(text));
  // The last status of one who has gone for good stays on the hub.
  const Membership* member = site_.ledger.member_state().roster.find(name);
  if (text != said && !text.empty() && (member == nullptr || !member->is_retired))
    site_.warn(fmt::format("no link to {}: {}", name, text));
  said = std::move(text);
}

void Directory::lose_sight_of_all() {
  for (auto& contact : contacts_) contact.second.has_left = true;
}

bool Directory::admits(const Sender& sender) const {
  const MemberState& state = site_.ledger.member_state();
  const Membership* member = state.roster.find(sender.name);
  const Contact& contact = contact_of(sender.name);
  return member != nullptr && member->generation == sender.generation && !member->is_retired &&
         sender.origin == state.origin && sender.has_logical_clock == site_.has_logical_clock() &&
         (contact.run != sender.run || contact.problem.empty());
}

const Directory::Contact& Directory::contact_of(const std::string& name) const {
  static const Contact kUnknown;
  const auto found = contacts_.find(name);
  return found == contacts_.end() ? kUnknown : found->second;
}

bool Directory::is_there(const std::string& name) const {
  const Contact& contact = contact_of(name);
  return contact.heard_at && !contact.has_left && contact.problem.empty() &&
         site_.now - *contact.heard_at < Pace(site_).absence;
}

}  // namespace joinery::replication::hub
