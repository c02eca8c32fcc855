#include "replication/membership/admission.hpp"

#include "replication/membership/refusals.hpp"

namespace joinery::replication {
namespace {

using Verdict = Admission::Verdict;

Admission admit_newcomer(Core& core, const Hello& peer) {
  const Roster& roster = core.ledger.member_state().roster;
  const Membership* listed = roster.find(peer.name);
  if (listed != nullptr && listed->is_renewed_for(peer.state.replaces)) {
    core.self.merge(
        {{{peer.name, {.generation = peer.state.replaces + 1, .address = listed->address}}}});
  }
  auto refusal =
      refusals::unavailable_name(roster, core.ledger.applied(), peer.name, core.env.name());
  return {refusal ? Verdict::refused : Verdict::welcomed, std::move(refusal)};
}

Admission admit_member(Core& core, const Hello& peer) {
  const Roster& roster = core.ledger.member_state().roster;
  if (roster.find(peer.name) == nullptr)
    return {Verdict::refused, refusals::unlisted(peer.name, core.env.name())};
  if (roster.has_dismissed(peer.name, peer.state.generation))
    return {Verdict::refused, refusals::dismissed(peer.name)};
  const Peer member{peer.name, writer_for(peer.name, peer.state.generation)};
  if (auto refusal = core.self.check_for_fork(member, peer.applied))
    return {Verdict::refused, std::move(refusal)};
  if (peer.state.roster != roster) core.self.merge(peer.state.roster);
  return {Verdict::admitted};
}

// What a peer holds of this run is recorded from its acknowledgements, a little later. But none
// will count if this node is about to halt, and then it needs the record most.
void record_shared_before_halting(Core& core, const Hello& peer) {
  const Ledger& ledger = core.ledger;
  const bool may_have_forked = head_in(peer.applied, ledger.writer()).run != ledger.run();
  if (may_have_forked || core.self.is_halted() ||
      peer.state.roster.has_dismissed(ledger.name(), ledger.member_state().generation))
    core.self.record_shared(peer.applied);
}

}  // namespace

Hello hello_from(const Core& core) {
  return {.level = core.ledger.level(),
          .cluster = core.env.settings().cluster,
          .name = core.env.name(),
          .has_logical_clock = core.env.has_logical_clock(),
          .run = core.ledger.run(),
          .state = core.ledger.member_state(),
          .applied = core.ledger.applied()};
}

Admission admit(Core& core, const Hello& peer, const std::string& dialed) {
  if (auto refusal = refusals::mismatch(hello_from(core), peer, dialed))
    return {Verdict::foreign, std::move(refusal)};
  if (const Level level = core.levels.announced();
      peer.state.is_joining && traits_of(peer.run).top_level < level)
    return {Verdict::foreign,
            refusals::old_program(peer.name, traits_of(peer.run).top_level, level)};
  if (!core.self.has_generation()) return {Verdict::undecided};
  record_shared_before_halting(core, peer);
  if (core.self.is_halted())
    return {Verdict::refused, refusals::halted(core.env.name(), core.ledger.member_state())};
  return peer.state.generation == 0 ? admit_newcomer(core, peer) : admit_member(core, peer);
}

}  // namespace joinery::replication
