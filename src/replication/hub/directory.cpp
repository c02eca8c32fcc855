#include "replication/hub/directory.hpp"

#include "replication/handshake.hpp"
#include "replication/hub/pace.hpp"
#include "replication/intake.hpp"

#include <fmt/core.h>

namespace joinery::replication::hub {
namespace {

Hello hello_of(const Site& site, const Sender& sender, const Status& status) {
  return {.cluster = site.settings.cluster,
          .name = sender.name,
          .has_logical_clock = sender.has_logical_clock,
          .run = sender.run,
          .standing = status.standing,
          .applied = status.ack.durable};
}

}  // namespace

void Directory::take(const Sender& sender, const Status& status) {
  if (entries_.size() >= 2 * kMaxMembers && !entries_.contains(sender.name)) return;
  Entry& entry = entries_[sender.name];
  if (entry.run == sender.run && status.serial <= entry.status) return;
  strangers_.erase(sender.name);

  const std::optional<Refusal> refusal = admit(sender, status);
  if (site_.is_halted()) return;
  const bool is_new_run = std::exchange(entry.run, sender.run) != sender.run;
  entry.status = status.serial;
  const Pace pace(site_);
  // One that goes on is brought up again well within this time.
  const bool is_settled = site_.now - entry.quarrelled_at > 3 * pace.reminder;
  if (is_new_run || is_settled || status.ack.durable == site_.ledger.applied())
    entry.quarrel.clear();
  // A stranger, and one who has halted, can see why for themselves.
  const bool is_worth_telling = sender.generation != 0 && status.standing.halted_by.empty() &&
                                !strangers_.contains(sender.name);
  if (!refusal) {
    record(sender, status);
  } else if (is_worth_telling && (is_new_run || entry.trouble.empty() ||
                                  site_.now - entry.complained_at > pace.reminder / 2)) {
    outbox_.post(Lane::mail, sender.name, Complaint{sender.run, *refusal});
    entry.complained_at = site_.now;
  }
  note(entry.trouble, sender.name, refusal ? refusal->reason : "");
  retry_strangers();
}

std::optional<Refusal> Directory::admit(const Sender& sender, const Status& status) {
  const Hello hello = hello_of(site_, sender, status);
  const bool has_seat = site_.ledger.standing().generation != 0;
  if (!has_seat && sender.generation == 0) return std::nullopt;
  if (auto refusal = mismatch(site_, hello, "")) return refusal;
  if (!has_seat) {
    if (cluster_.origin != sender.origin)
      std::tie(cluster_, written_) = std::pair(Welcome{.origin = sender.origin}, VersionVector());
    cluster_.roster.merge(status.standing.roster);
    join(written_, status.ack.durable);
  }
  if (!has_seat || site_.ledger.standing().roster.seat_of(sender.name) == nullptr)
    strangers_[sender.name] = {sender, status};
  if (!has_seat) return std::nullopt;
  if (sender.generation == 0 && !site_.is_halted()) {
    const Message answer = seat_newcomer(site_, hello);
    return std::holds_alternative<Refusal>(answer) ? std::optional(std::get<Refusal>(answer))
                                                   : std::nullopt;
  }

  // What `joinery rejoin` needs to know costs an entry in the journal, so it is kept up to date
  // only once this node is out.
  const Head own = head_in(status.ack.durable, site_.ledger.writer());
  const bool is_out =
      site_.is_halted() ||
      status.standing.roster.has_dismissed(site_.settings.name, site_.ledger.standing().generation);
  if (own.run != site_.ledger.run() || is_out) site_.note_shared(status.ack.durable);
  if (site_.is_halted()) return std::nullopt;
  if (auto refusal = exclusion(site_, hello)) return refusal;
  if (auto objection = objection_to(site_, sender.peer(), status.ack.durable)) return objection;
  if (status.standing.roster != site_.ledger.standing().roster) site_.merge(status.standing.roster);
  return std::nullopt;
}

void Directory::record(const Sender& sender, const Status& status) {
  Entry& entry = entries_[sender.name];
  entry.published = status.bookmark.published;
  entry.withholds = status.pauses.hold(site_.settings.name);
  if (sender.generation == 0 || site_.ledger.standing().generation == 0) return;
  site_.reports.take({sender.peer().writer, status.serial, status.time, status.ack}, site_.now,
                     site_.keyspace.now());
  const std::string unlisted = stranger(site_.settings.name, sender.name).reason;
  if (status.standing.roster.seat_of(site_.settings.name) == nullptr) {
    quarrel(sender.name, unlisted);
  } else if (entry.quarrel == unlisted) {
    entry.quarrel.clear();
  }
}

void Directory::review() {
  look_for_seat();
  retry_strangers();
}

// The member list changes by a status, by taking a seat, or by an order given here.
void Directory::retry_strangers() {
  if (std::exchange(roster_, site_.ledger.roster_digest()) == site_.ledger.roster_digest()) return;
  for (const auto& [name, last] : std::exchange(strangers_, {})) {
    entries_[name].status = 0;
    take(last.first, last.second);
  }
}

void Directory::look_for_seat() {
  const Standing& standing = site_.ledger.standing();
  if (standing.generation != 0 || cluster_.roster.seats.empty()) return;
  const std::string& name = site_.settings.name;
  const Seat* kept = cluster_.roster.seat_of(name);
  if (kept != nullptr && kept->is_renewed_for(standing.replaces)) return;  // A member will do that.
  if (const auto refusal = seat_refusal(cluster_.roster, written_, name, "the cluster")) {
    note(entries_[name].trouble, "the cluster", refusal->reason);
    return;
  }
  take_seat(site_, cluster_);
}

void Directory::take(const Sender& sender, const Beat& beat) {
  Entry& entry = entries_[sender.name];
  // The status of a run that was rolled back is passed over if it comes before that run's batches.
  const Ack* ack = site_.reports.ack_of(sender.peer().writer);
  if (entry.run != sender.run || entry.status < beat.status || ack == nullptr ||
      ack->run != sender.run) {
    if (!beat.is_leaving && !beat.has_arrived) outbox_.post(Lane::live, sender.name, Question());
  } else if (beat.serial != 0) {
    site_.reports.take({sender.peer().writer, beat.serial, beat.time, *ack}, site_.now,
                       site_.keyspace.now());
  }
  entry.heard_at = site_.now;
  entry.has_left = beat.is_leaving;
  entry.clock_skew = std::max<Milliseconds>(beat.wall_time, 0) - site_.keyspace.now();
}

void Directory::take(const Sender& sender, const Complaint& complaint) {
  if (complaint.run != site_.ledger.run()) return;
  if (complaint.refusal.halts) site_.halt(plain(complaint.refusal.reason));
  quarrel(sender.name, complaint.refusal.reason);
}

void Directory::refuse(const Sender& sender, const Refusal& refusal) {
  if (site_.is_halted()) return;
  outbox_.post(Lane::mail, sender.name, Complaint{sender.run, refusal});
  quarrel(sender.name, refusal.reason);
}

void Directory::quarrel(const std::string& name, std::string reason) {
  note(entries_[name].quarrel, name, std::move(reason));
  entries_[name].quarrelled_at = site_.now;
}

void Directory::note(std::string& said, const std::string& name, std::string text) {
  text = plain(std::move(text));
  // The last status of one who has gone for good stays on the hub.
  const Seat* seat = site_.ledger.standing().roster.seat_of(name);
  if (text != said && !text.empty() && (seat == nullptr || !seat->is_retired))
    site_.warn(fmt::format("no link to {}: {}", name, text));
  said = std::move(text);
}

void Directory::lose_sight_of_all() {
  for (auto& entry : entries_) entry.second.has_left = true;
}

bool Directory::admits(const Sender& sender) const {
  const Standing& standing = site_.ledger.standing();
  const Seat* seat = standing.roster.seat_of(sender.name);
  const Entry& entry = entry_of(sender.name);
  return seat != nullptr && seat->generation == sender.generation && !seat->is_retired &&
         sender.origin == standing.origin &&
         sender.has_logical_clock == site_.has_logical_clock() &&
         (entry.run != sender.run || entry.trouble.empty());
}

const Directory::Entry& Directory::entry_of(const std::string& name) const {
  static const Entry kUnknown;
  const auto found = entries_.find(name);
  return found == entries_.end() ? kUnknown : found->second;
}

bool Directory::is_there(const std::string& name) const {
  const Entry& entry = entry_of(name);
  return entry.heard_at && !entry.has_left && entry.trouble.empty() &&
         site_.now - *entry.heard_at < Pace(site_).absence;
}

}  // namespace joinery::replication::hub
