#pragma once

// What the journal holds about homes. It is a tagged field of a batch, of a snapshot's end, and of
// a checkpoint's header.

#include "keyspace/homes/prefix.hpp"
#include "replication/format/version_vector.hpp"

#include <optional>
#include <set>

namespace joinery::replication {

using keyspace::Prefix;
using keyspace::PrefixMap;

/// A stretch of a prefix's life with one home, or with none after one. A later term beats all that
/// was written under an earlier one, except what its opener held.
struct Term {
  Stamp id;  ///< Its writer opened the term, and is the home if there is one.
  bool has_home = true;
  std::string standby;
  bool is_leased = false;    ///< The home serves only while the arbiter names this term.
  std::uint64_t opened = 0;  ///< The opener's batch that did so.

  /// For each home so far, its last batch whose writes to the prefix count.
  VersionVector tips;
  /// With a standby: all that the home had when it last wrote.
  VersionVector needs;

  Stamp last_forced;            ///< The last term so far that was taken by force.
  std::set<ReplicaId> skipped;  ///< Who was still writing when the prefix got a home.
  bool is_copied = false;       ///< The opener has since written out all the prefix's cells.
};

struct Opening {
  Prefix prefix;
  Term term;
  std::uint64_t lineage = 0;    ///< See `HomeTable::lineage`.
  std::set<ReplicaId> stopped;  ///< Who had stopped writing to keys that had no home.
};

/// Asks all members to stop writing to a prefix, so that it can get a home.
struct Proposal {
  std::uint64_t number = 0;  ///< Any term with as high a number ends it.
  std::uint64_t batch = 0;   ///< The one that first had it; 0 in that one.

  friend bool operator==(const Proposal&, const Proposal&) = default;
};

/// A home has stopped for good, and names the next.
struct Handover {
  Stamp term;
  ReplicaId successor;
  std::string standby;
  VersionVector needs;  ///< All that it had then.

  friend bool operator==(const Handover&, const Handover&) = default;
};

/// All that one member has to say about homes. Each replaces its last.
struct Stance {
  VersionVector known;  ///< It has had the openings and proposals in these batches.
  PrefixMap<Proposal> proposals;
  PrefixMap<Handover> handovers;
  PrefixMap<Stamp> lacks;  ///< The terms for whose cells it waits.

  friend bool operator==(const Stance&, const Stance&) = default;
};

/// What one batch says about homes. A batch with an `opening`, a `stance` or `copied` has no
/// deltas.
struct HomeNote {
  std::set<Prefix> written;  ///< The homes whose keys it writes to, as their home.
  /// These have to be applied before it: at the standbys of `written`, or with none of those, at
  /// all.
  VersionVector after;
  bool is_copy = false;  ///< Its deltas are no new writes, but cells that some member lacks.

  std::optional<Opening> opening;
  std::optional<Stance> stance;
  PrefixMap<Stamp> copied;

  [[nodiscard]] bool changes_table() const { return opening || stance || !copied.empty(); }
  [[nodiscard]] bool empty() const { return written.empty() && !is_copy && !changes_table(); }
};

/// What a snapshot or a checkpoint holds about homes.
struct HomeState {
  PrefixMap<Term> terms;  ///< One that lies within another's prefix is the later.
  std::map<ReplicaId, Stance> stances;
  std::set<Prefix> lacking;  ///< This node has dropped their cells, and waits for a copy.

  [[nodiscard]] bool empty() const { return terms.empty() && stances.empty(); }
};

}  // namespace joinery::replication
