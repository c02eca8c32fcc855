#include "replication/hub/directory.hpp"

#include "replication/hub/pace.hpp"
#include "replication/membership/admission.hpp"
#include "replication/membership/refusals.hpp"

#include <fmt/core.h>

namespace joinery::replication::hub {
namespace {

Hello hello_of(const Core& core, const Sender& sender, const Status& status) {
  return {.level = sender.level,
          .cluster = core.env.settings().cluster,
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
  unlisted_.erase(sender.name);

  const std::optional<Refusal> refusal = judge(sender, status);
  if (core_.self.is_halted()) return;
  const bool is_new_run = std::exchange(contact.run, sender.run) != sender.run;
  contact.status = status.serial;
  const Pace pace(core_.ledger);
  // A refusal that still applies is repeated well within this time.
  const bool is_settled = core_.env.now() - contact.refused_at > 3 * pace.reminder;
  if (is_new_run || is_settled || status.ack.durable == core_.ledger.applied())
    contact.last_refusal.clear();
  // A newcomer, an unlisted node and a halted one can see the reason for themselves.
  const bool is_worth_telling =
      sender.generation != 0 && status.state.halted_by.empty() && !unlisted_.contains(sender.name);
  if (!refusal) {
    record(sender, status);
  } else if (is_worth_telling && (is_new_run || contact.problem.empty() ||
                                  core_.env.now() - contact.refusal_sent_at > pace.reminder / 2)) {
    outbox_.post(Lane::mail, sender.name, RefusalPost{sender.run, *refusal});
    contact.refusal_sent_at = core_.env.now();
  }
  log_problem(contact.problem, sender.name, refusal ? refusal->reason : "");
  retry_unlisted();
}

std::optional<Refusal> Directory::judge(const Sender& sender, const Status& status) {
  if (!core_.self.has_generation() && sender.generation == 0) return std::nullopt;
  Admission admission = admit(core_, hello_of(core_, sender, status));
  if (admission.verdict == Admission::Verdict::foreign) return admission.refusal;
  if (admission.verdict == Admission::Verdict::undecided) gather_welcome(sender, status);
  if (!core_.self.has_generation() ||
      core_.ledger.member_state().roster.find(sender.name) == nullptr)
    unlisted_[sender.name] = {sender, status};
  return admission.refusal;
}

// No `Welcome` is posted. A newcomer puts one together from the members' statuses.
void Directory::gather_welcome(const Sender& sender, const Status& status) {
  if (cluster_.origin != sender.origin || cluster_.roster.members.size() > kMaxWriters) {
    cluster_ = {.origin = sender.origin};
    written_.clear();
  }
  cluster_.roster.merge(status.state.roster);
  join(written_, status.ack.durable);
}

void Directory::record(const Sender& sender, const Status& status) {
  Contact& contact = contacts_[sender.name];
  contact.published = status.bookmark.published;
  contact.withholds = status.pauses.applies_to(core_.env.name());
  if (sender.generation == 0 || core_.ledger.member_state().generation == 0) return;
  core_.reports.take({sender.peer().writer, status.serial, status.time, status.ack},
                     core_.env.now(), core_.env.wall_time());
  const std::string unlisted = refusals::unlisted(core_.env.name(), sender.name).reason;
  if (status.state.roster.find(core_.env.name()) == nullptr) {
    note_refusal(sender.name, unlisted);
  } else if (contact.last_refusal == unlisted) {
    contact.last_refusal.clear();
  }
}

void Directory::review() {
  look_for_welcome();
  retry_unlisted();
}

// The roster changes by a status, by this node's own welcome, or by an operator's command.
void Directory::retry_unlisted() {
  if (std::exchange(roster_, core_.ledger.roster_digest()) == core_.ledger.roster_digest()) return;
  for (const auto& [name, last] : std::exchange(unlisted_, {})) {
    contacts_[name].status = 0;
    take(last.first, last.second);
  }
}

void Directory::look_for_welcome() {
  const MemberState& state = core_.ledger.member_state();
  if (state.generation != 0 || cluster_.roster.members.empty()) return;
  const std::string& name = core_.env.name();
  const Membership* listed = cluster_.roster.find(name);
  if (listed != nullptr && listed->is_renewed_for(state.replaces)) return;  // A member renews it.
  if (const auto refusal =
          refusals::unavailable_name(cluster_.roster, written_, name, "the cluster")) {
    log_problem(contacts_[name].problem, "the cluster", refusal->reason);
    return;
  }
  core_.self.accept(cluster_);
}

void Directory::take(const Sender& sender, const Heartbeat& beat) {
  Contact& contact = contacts_[sender.name];
  // The status of a run that was rolled back is passed over if it comes before that run's batches.
  const Ack* ack = core_.reports.ack_of(sender.peer().writer);
  if (contact.run != sender.run || contact.status < beat.status || ack == nullptr ||
      ack->run != sender.run) {
    if (!beat.is_leaving && !beat.has_arrived)
      outbox_.post(Lane::live, sender.name, StatusRequest());
  } else if (beat.serial != 0) {
    core_.reports.take({sender.peer().writer, beat.serial, beat.time, *ack}, core_.env.now(),
                       core_.env.wall_time());
  }
  contact.heard_at = core_.env.now();
  contact.has_left = beat.is_leaving;
  contact.clock_skew = std::max<Milliseconds>(beat.wall_time, 0) - core_.env.wall_time();
}

void Directory::take(const Sender& sender, const RefusalPost& post) {
  if (post.run != core_.ledger.run()) return;
  if (post.refusal.halts) core_.self.halt(printable(post.refusal.reason));
  note_refusal(sender.name, post.refusal.reason);
}

void Directory::refuse(const Sender& sender, const Refusal& refusal) {
  if (core_.self.is_halted()) return;
  outbox_.post(Lane::mail, sender.name, RefusalPost{sender.run, refusal});
  note_refusal(sender.name, refusal.reason);
}

void Directory::note_refusal(const std::string& name, std::string reason) {
  log_problem(contacts_[name].last_refusal, name, std::move(reason));
  contacts_[name].refused_at = core_.env.now();
}

void Directory::log_problem(std::string& last, const std::string& name, std::string text) {
  text = printable(std::move(text));
  // The last status of a retired member stays on the hub.
  const Membership* member = core_.ledger.member_state().roster.find(name);
  if (text != last && !text.empty() && (member == nullptr || !member->is_retired))
    core_.env.warn(fmt::format("no link to {}: {}", name, text));
  last = std::move(text);
}

void Directory::mark_all_away() {
  for (auto& contact : contacts_) contact.second.has_left = true;
}

bool Directory::admits(const Sender& sender) const {
  const MemberState& state = core_.ledger.member_state();
  const Membership* member = state.roster.find(sender.name);
  const Contact& contact = contact_of(sender.name);
  // Whichever run a stranger's batches are from, its level has to be judged first.
  if (sender.level != core_.ledger.level() && (contact.status == 0 || !contact.problem.empty()) &&
      !core_.ledger.applied().contains(sender.peer().writer))
    return false;
  return sender.level <= core_.env.settings().top_level && member != nullptr &&
         member->generation == sender.generation && !member->is_retired &&
         sender.origin == state.origin &&
         sender.has_logical_clock == core_.env.has_logical_clock() &&
         (contact.run != sender.run || contact.problem.empty());
}

const Directory::Contact& Directory::contact_of(const std::string& name) const {
  static const Contact kUnknown;
  const auto found = contacts_.find(name);
  return found == contacts_.end() ? kUnknown : found->second;
}

bool Directory::is_present(const std::string& name) const {
  const Contact& contact = contact_of(name);
  return contact.heard_at && !contact.has_left && contact.problem.empty() &&
         core_.env.now() - *contact.heard_at < Pace(core_.ledger).absence;
}

}  // namespace joinery::replication::hub
