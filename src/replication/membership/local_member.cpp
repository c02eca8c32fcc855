#include "replication/membership/local_member.hpp"

#include "replication/membership/refusals.hpp"

#include <fmt/core.h>

namespace joinery::replication {

void LocalMember::start() {
  const Settings& settings = env_.settings();
  MemberState next = state();
  const bool is_its_own_cluster = ledger_.applied().size() == 1 &&
                                  ledger_.applied().contains(ledger_.writer()) && next.origin == 0;
  if (settings.joins && is_its_own_cluster) {
    throw std::invalid_argument(
        "--join needs an empty data folder, and this one has run as a founder");
  }
  if (next.generation == 0 && !next.is_joining) {
    next.is_joining = settings.joins;
    next.generation = settings.joins ? 0 : 1;
  }
  if (!next.is_joining) {
    next.roster.members.try_emplace(settings.name);
    for (const std::string& name : settings.peers) next.roster.members.try_emplace(name);
  }
  if (!has_generation() || next.roster != state().roster) ledger_.amend(std::move(next));
}

void LocalMember::accept(const Welcome& welcome) {
  const Membership* listed = welcome.roster.find(env_.name());
  if (has_generation() || listed == nullptr) return;
  MemberState next = state();
  next.generation = listed->generation;
  next.roster = welcome.roster;
  next.origin = welcome.origin;
  ledger_.amend(std::move(next));
  env_.inform(
      fmt::format("joining as {}; waiting for every member to know of it, and then for a snapshot",
                  ledger_.writer().name()));
}

void LocalMember::merge(const Roster& roster) {
  MemberState next = state();
  next.roster.merge(roster);
  if (next.roster == state().roster) return;
  if (next.roster.members.size() > kMaxWriters)
    keyspace::ByteReader::refuse("a member list is too long");
  for (const auto& [name, member] : next.roster.members) {
    const Membership* old = state().roster.find(name);
    if (old != nullptr && *old == member) continue;
    env_.inform(fmt::format("{} is {}", writer_for(name, member.generation).name(),
                            member.is_retired ? "retired" : "a member"));
  }
  const bool is_dismissed = next.roster.has_dismissed(env_.name(), next.generation);
  ledger_.amend(std::move(next));
  if (is_dismissed) halt(refusals::dismissed(env_.name()).reason);
}

void LocalMember::halt(std::string reason) {
  if (is_halted()) return;
  record_acknowledged();
  MemberState next = state();
  next.halted_by = std::move(reason);
  ledger_.amend(std::move(next));
}

std::optional<Refusal> LocalMember::check_for_fork(const Peer& peer, const VersionVector& held) {
  check_for_own_fork(held);
  if (is_halted()) return refusals::halted(env_.name(), state());
  const std::optional<ReplicaId> writer = ledger_.history().fork_in(held);
  if (!writer) return std::nullopt;
  return refusals::misfit(ledger_, peer, {Fit::forked, *writer});
}

void LocalMember::check_for_own_fork(const VersionVector& held) {
  const ReplicaId& self = ledger_.writer();
  const Head head = head_in(held, self);
  if (head.number > number_in(ledger_.applied(), self) ||
      ledger_.history().fork_in({{self, head}})) {
    halt(
        fmt::format("it has forked: the cluster holds writes by \"{}\" that this data folder does "
                    "not, so the folder was emptied, rolled back or copied, or the name is a "
                    "duplicate",
                    self.name()));
  }
}

// The last of this node's batches that a peer with this vector holds.
std::uint64_t LocalMember::shared_with(const VersionVector& held) const {
  const Head head = head_in(held, ledger_.writer());
  const auto found = ledger_.history().runs.find(ledger_.writer());
  if (head.number <= state().shared || found == ledger_.history().runs.end()) return 0;
  const std::vector<Run>& runs = found->second;
  auto run = std::ranges::find(runs, head.run, &Run::id);
  // A run that is unknown here came after this folder was copied. The peer then shares at most the
  // last run that had a link before the copy.
  if (run == runs.end()) run = std::ranges::find(runs, state().linked_start, &Run::first);
  if (run == runs.end()) return 0;
  const std::uint64_t end_of_run =
      ++run == runs.end() ? number_in(ledger_.applied(), ledger_.writer()) : run->first - 1;
  return std::min(head.number, end_of_run);
}

void LocalMember::raise_shared(std::uint64_t shared) {
  if (shared <= state().shared) return;
  MemberState next = state();
  next.shared = shared;
  ledger_.amend(std::move(next));
}

void LocalMember::record_shared(const VersionVector& held) { raise_shared(shared_with(held)); }

void LocalMember::record_acknowledged() {
  std::uint64_t shared = 0;
  for (const Peer& peer : ledger_.peers()) {
    if (const Ack* ack = reports_.ack_of(peer.writer))
      shared = std::max(shared, shared_with(ack->durable));
  }
  raise_shared(shared);
}

void LocalMember::record_linked() {
  MemberState next = state();
  next.linked_start = ledger_.history().last_start(ledger_.writer());
  if (next.linked_start != state().linked_start) ledger_.amend(std::move(next));
}

}  // namespace joinery::replication
