#pragma once

#include "replication/format/home_records.hpp"

#include <ranges>

namespace joinery::replication {

/// What the batches that a node has applied say about homes. Nodes with the same batches have the
/// same terms and stances.
///
/// A key is under the term of the longest prefix that covers it. Prefixes with homes overlap only
/// when each was forced on one side of a partition.
class HomeTable {
 public:
  using Entry = PrefixMap<Term>::value_type;

  HomeTable() = default;
  explicit HomeTable(HomeState state) : state_(std::move(state)) {}

  [[nodiscard]] const HomeState& state() const { return state_; }
  [[nodiscard]] const PrefixMap<Term>& terms() const { return state_.terms; }

  // Each of these is null if there is none.

  [[nodiscard]] const Entry* over(keyspace::Db db, std::string_view key) const {
    return keyspace::find_longest(state_.terms, db, key);
  }
  /// Only if just that prefix has a home.
  [[nodiscard]] const Term* home_of(const Prefix& prefix) const;
  [[nodiscard]] const Handover* handover_of(const Prefix& prefix) const;

  /// The term over the whole prefix, or else a stamp that is before all.
  [[nodiscard]] Stamp term_over(const Prefix& prefix) const;

  /// The terms that any of the prefix's keys are under.
  [[nodiscard]] std::vector<const Entry*> across(const Prefix& prefix) const;
  [[nodiscard]] bool has_homeless_keys(const Prefix& prefix) const;
  [[nodiscard]] bool is_current(const Prefix& prefix, const Stamp& term) const;

  [[nodiscard]] const Stance& stance_of(const ReplicaId& writer) const;
  [[nodiscard]] bool stands(const Prefix& prefix, const Proposal& proposal) const;
  /// Whether the writer's next batch counts under the term.
  [[nodiscard]] bool admits(const Term& term, const ReplicaId& writer) const;

  /// The batches that have the terms' openings, and the proposals.
  [[nodiscard]] VersionVector sources() const;
  /// Higher than that of every term and proposal that overlaps the prefix.
  [[nodiscard]] std::uint64_t next_number(const Prefix& prefix) const;

  /// Whether this node, or that member, waits for a copy of any of the prefix's keys.
  [[nodiscard]] bool lacks(const Prefix& prefix) const;
  [[nodiscard]] bool lacks(const ReplicaId& member, const Prefix& prefix) const;

  /// Equal at two nodes that have counted the same homes' writes to the prefix. It is 0 at one that
  /// lacks any.
  [[nodiscard]] std::uint64_t lineage(const Prefix& prefix) const;

  /// Whether a node with the batches `own` holds just the cells that the opener held with
  /// `openers`.
  [[nodiscard]] bool agrees_with(const Opening& opening, const VersionVector& openers,
                                 const VersionVector& own) const;
  /// Whether writes that this member has acknowledged may not count under that term.
  [[nodiscard]] bool would_lose_writes_of(const ReplicaId& member, const Prefix& prefix,
                                          const Term& term) const;

  // Changes.

  /// Takes all of a batch's note but its opening.
  void take(const ReplicaId& writer, std::uint64_t batch, const HomeNote& note);

  [[nodiscard]] bool is_news(const Prefix& prefix, const Stamp& term) const;
  /// It must be news.
  void open(const Prefix& prefix, Term term, bool lacks_cells);

  /// Merges a snapshot's terms and stances, and returns the prefixes whose terms were news.
  std::set<Prefix> merge(const HomeState& theirs, const VersionVector& their_batches,
                         const VersionVector& own_batches);

 private:
  void note_copied(const Prefix& prefix, const Stamp& term);

  HomeState state_;
};

/// For a cluster that begins from a backup, with other batches and with every member's first name.
HomeState restored(const HomeState& saved);

}  // namespace joinery::replication
