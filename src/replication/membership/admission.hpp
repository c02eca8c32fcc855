#pragma once

#include "replication/site.hpp"

namespace joinery::replication {

Hello hello_from(const Site& site);

/// Why the two nodes are not of one cluster. `dialed` is the name that was meant, if any.
std::optional<Refusal> mismatch(const Site& site, const Hello& peer, const std::string& dialed);

/// The name is not in the keeper's member list.
Refusal stranger(std::string_view name, std::string_view keeper);

Refusal halt_notice(std::string_view name, const MemberState& state);

/// Why a newcomer cannot have this name, in a cluster with these members and batches.
std::optional<Refusal> newcomer_refusal(const Roster& roster, const VersionVector& written,
                                        const std::string& name, std::string_view keeper);

/// Gives a newcomer the member that is kept for it, or says why there is none.
Message welcome_newcomer(Site& site, const Hello& peer);

/// Takes the member that a peer has given this node.
void accept_welcome(Site& site, const Welcome& welcome);

/// Why a node that has a member is not a member.
std::optional<Refusal> exclusion(const Site& site, const Hello& peer);

/// Neither has to halt, since neither can be told to be the one at fault.
Refusal separate_beginnings(std::string_view forgetter, std::string_view other);

/// What to tell a peer that holds something which must not be merged here.
Refusal refusal_of(const Site& site, const Peer& peer, const Misfit& misfit);

}  // namespace joinery::replication
