#pragma once

// The reasons for which one node refuses another, in the words that both operators will read.

#include "replication/ledger/ledger.hpp"

namespace joinery::replication::refusals {

/// The two nodes are not of one cluster. `dialed` is the name that this node called, if it did.
std::optional<Refusal> mismatch(const Hello& own, const Hello& peer, const std::string& dialed);

/// The node's program knows only the levels up to `known`.
Refusal old_program(std::string_view name, Level known, Level needed);

/// The name is not in the roster of the node called `refuser`.
Refusal unlisted(std::string_view name, std::string_view refuser);

/// The member has been retired or replaced. It halts.
Refusal dismissed(std::string_view name);

/// The member has halted already.
Refusal halted(std::string_view name, const MemberState& state);

/// Why a newcomer cannot have this name, in a cluster with this roster and these batches.
std::optional<Refusal> unavailable_name(const Roster& roster, const VersionVector& written,
                                        const std::string& name, std::string_view refuser);

/// Each ran alone before they met. Neither halts, since only an operator knows which is right.
Refusal separate_beginnings(std::string_view forgetter, std::string_view other);

/// The peer holds batches that must not be merged into this ledger.
Refusal misfit(const Ledger& ledger, const Peer& peer, const Misfit& misfit);

}  // namespace joinery::replication::refusals
