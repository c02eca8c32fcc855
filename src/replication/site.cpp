#include "replication/site.hpp"

#include <fmt/core.h>

namespace joinery::replication {

bool Site::is_too_early_for(std::uint64_t time) const {
  return !has_logical_clock() &&
         static_cast<Milliseconds>(time / 1'000'000) > keyspace.now() + settings.max_clock_skew;
}

bool Site::is_roster_agreed() const {
  return std::ranges::all_of(ledger.peers(), [&](const Peer& peer) {
    return reports.agreeing_ack_of(peer.writer) != nullptr;
  });
}

void Site::merge(const Roster& roster) {
  MemberState state = ledger.member_state();
  state.roster.merge(roster);
  if (state.roster == ledger.member_state().roster) return;
  for (const auto& [name, member] : state.roster.members) {
    const Membership* old = ledger.member_state().roster.find(name);
    if (old != nullptr && *old == member) continue;
    inform(fmt::format("{} is {}", writer_for(name, member.generation).name(),
                       member.is_retired ? "retired" : "a member"));
  }
  const bool is_dismissed = state.roster.has_dismissed(settings.name, state.generation);
  ledger.amend(std::move(state));
  if (is_dismissed) halt(dismissal_of(settings.name));
}

void Site::halt(std::string reason) {
  if (is_halted()) return;
  note_acknowledged();
  MemberState state = ledger.member_state();
  state.halted_by = std::move(reason);
  ledger.amend(std::move(state));
}

void Site::note_shared(const VersionVector& vector) {
  const Head head = head_in(vector, ledger.writer());
  const auto found = ledger.history().runs.find(ledger.writer());
  if (head.number == 0 || found == ledger.history().runs.end()) return;
  // A run that is unknown here came after this folder was copied, and so after all that had a link.
  const std::vector<Run>& runs = found->second;
  auto run = std::ranges::find(runs, head.run, &Run::id);
  if (run == runs.end())
    run = std::ranges::find(runs, ledger.member_state().linked_start, &Run::first);
  if (run == runs.end()) return;
  const std::uint64_t last =
      ++run == runs.end() ? number_in(ledger.applied(), ledger.writer()) : run->first - 1;

  MemberState state = ledger.member_state();
  state.shared = std::min(head.number, last);
  if (state.shared > ledger.member_state().shared) ledger.amend(std::move(state));
}

void Site::note_acknowledged() {
  const std::vector<Peer> peers = ledger.peers();  // Noting amends the state, and so the list.
  for (const Peer& peer : peers) {
    if (const Ack* ack = reports.ack_of(peer.writer)) note_shared(ack->durable);
  }
}

void Site::note_linked() {
  MemberState state = ledger.member_state();
  state.linked_start = ledger.history().last_start(ledger.writer());
  if (state.linked_start != ledger.member_state().linked_start) ledger.amend(std::move(state));
}

void Site::look_for_own_fork(const VersionVector& vector) {
  const ReplicaId& self = ledger.writer();
  const Head head = head_in(vector, self);
  if (head.number > number_in(ledger.applied(), self) || ledger.history().fork_in({{self, head}})) {
    halt(
        fmt::format("it has forked: the cluster holds writes by \"{}\" that this data folder does "
                    "not, so the folder was emptied, rolled back or copied, or the name is a "
                    "duplicate",
                    self.name()));
  }
}

}  // namespace joinery::replication
