#include "replication/membership/refusals.hpp"

#include <fmt/format.h>

namespace joinery::replication::refusals {
namespace {

const char* clock_name(bool is_logical) { return is_logical ? "logical" : "hybrid"; }

bool is_new(const Hello& hello) {
  return traits_of(hello.run).is_in_new_cluster && is_of_new_cluster(hello.applied);
}

bool is_lower(const Hello& a, const Hello& b) { return a.level < b.level; }

// Only an operator raises a cluster that has run at a lower level. A stranger's entries must not.
bool began_above(const Hello& high, const Hello& low) {
  return high.level > low.level && is_new(high) && !is_new(low) && !low.state.is_joining &&
         !high.applied.contains(writer_for(low.name, low.state.generation));
}

Refusal separate_levels(const Hello& high, const Hello& low) {
  return {fmt::format(
      "{0} began alone, at level {1}, and {2}'s cluster is at level {3}; stop {0}, and run "
      "`joinery rejoin` on it",
      high.name, number_of(high.level), low.name, number_of(low.level))};
}

}  // namespace

std::optional<Refusal> mismatch(const Hello& own, const Hello& peer, const std::string& dialed) {
  std::string reason;
  if (const Level known = traits_of(own.run).top_level; peer.level > known)
    return old_program(own.name, known, peer.level);
  if (peer.cluster != own.cluster) {
    reason = fmt::format("{} is in the cluster {:?}, and {} in {:?}; check --cluster", own.name,
                         own.cluster, peer.name, peer.cluster);
  } else if (peer.name == own.name) {
    reason =
        fmt::format("duplicate name: both ends are called {}; check --name and --peer", own.name);
  } else if (!dialed.empty() && peer.name != dialed) {
    reason =
        fmt::format("{} dialed {}, and {} answered; check --peer", own.name, dialed, peer.name);
  } else if (peer.has_logical_clock != own.has_logical_clock) {
    reason = fmt::format("{} has --clock {}, and {} has --clock {}", own.name,
                         clock_name(own.has_logical_clock), peer.name,
                         clock_name(peer.has_logical_clock));
  } else if (const Level known = traits_of(peer.run).top_level; own.level > known) {
    return old_program(peer.name, known, own.level);
  } else if (const auto [low, high] = std::minmax(own, peer, is_lower); began_above(high, low)) {
    return separate_levels(high, low);
  } else if (!peer.state.halted_by.empty()) {
    return halted(peer.name, peer.state);
  } else if (peer.state.generation == 0 && own.state.generation == 0) {
    reason = fmt::format("{} and {} are both waiting to join", own.name, peer.name);
  } else if (peer.state.origin != own.state.origin && peer.state.generation != 0 &&
             own.state.generation != 0) {
    reason = fmt::format(
        "{} and {} did not begin from the same backup; restore that one on both, or stop "
        "the one that should give way and run `joinery rejoin` on it",
        own.name, peer.name);
  } else {
    return std::nullopt;
  }
  return Refusal{reason};
}

Refusal old_program(std::string_view name, Level known, Level needed) {
  return {
      fmt::format("the cluster is at level {}, and {}'s program knows only level {}; install a "
                  "later Joinery there",
                  number_of(needed), name, number_of(known))};
}

Refusal unlisted(std::string_view name, std::string_view refuser) {
  return {
      fmt::format("{0} is not in {1}'s member list; run CRDT.ADD {0} on a member", name, refuser)};
}

Refusal dismissed(std::string_view name) {
  return {fmt::format("{0} has been retired or replaced, and can come back only after CRDT.ADD {0}",
                      name),
          true};
}

Refusal halted(std::string_view name, const MemberState& state) {
  return {fmt::format("{} has stopped replicating: {}", name, state.halted_by)};
}

std::optional<Refusal> unavailable_name(const Roster& roster, const VersionVector& written,
                                        const std::string& name, std::string_view refuser) {
  const Membership* listed = roster.find(name);
  if (listed == nullptr || listed->is_retired) return unlisted(name, refuser);
  if (number_in(written, writer_for(name, listed->generation)) == 0) return std::nullopt;
  return Refusal{
      fmt::format("the name {0} is taken; to replace that member, run CRDT.RETIRE {0} "
                  "and CRDT.ADD {0} on another",
                  name)};
}

Refusal separate_beginnings(std::string_view forgetter, std::string_view other) {
  return {fmt::format(
      "{0} forgot deletions before it had met {1}, so they cannot merge; stop the one that "
      "is new, and run `joinery rejoin` on it",
      forgetter, other)};
}

Refusal misfit(const Ledger& ledger, const Peer& peer, const Misfit& misfit) {
  const std::string& own = ledger.name();
  const std::string_view writer = misfit.writer.name();
  if (misfit.fit == Fit::stale && number_in(ledger.applied(), misfit.writer) == 0) {
    return separate_beginnings(own, writer);
  }
  if (misfit.writer == peer.writer && misfit.fit == Fit::stale) {
    return {
        fmt::format("{} is stale: its data folder lacks deletions that {} has forgotten, so the "
                    "folder was emptied or restored from an old copy",
                    peer.name, own),
        true};
  }
  if (misfit.writer == peer.writer) {
    return {fmt::format("{} has forked: {} holds other writes under its batch numbers, so its data "
                        "folder was emptied, rolled back or copied, or its name is a duplicate",
                        peer.name, own),
            true};
  }
  return {
      fmt::format("{0} holds writes that {1} made after its data was rolled back, and {2} cannot "
                  "take them; run `joinery rejoin` on {0} or {2}, whichever took them",
                  peer.name, writer, own)};
}

}  // namespace joinery::replication::refusals
