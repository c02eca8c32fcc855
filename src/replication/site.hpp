#pragma once

#include "replication/membership/reports.hpp"

namespace joinery::replication {

struct Settings {
  std::string name;
  std::string cluster = "joinery";
  std::vector<std::string> peers;  ///< Each becomes a member, unless it has been one.
  bool joins = false;              ///< An empty node is a newcomer, and not a founder.
  bool is_paused = false;
  bool has_hub = false;  ///< It replicates through one, and not over links.
  std::uint64_t max_journal = std::uint64_t{1} << 30U;  ///< Bytes kept for peers that are behind.
  Milliseconds max_clock_skew = 60'000;
  std::size_t chunk_bytes = 65'536;
};

/// For the log.
struct Notice {
  bool is_warning;
  std::string text;
};

/// An order to send these batches to one peer in spite of a pause.
struct Push {
  VersionVector batches;
  Milliseconds until = 0;
};

/// What a replica shares with its links.
struct Site {
  Site(keyspace::Keyspace& its_keyspace, Journal& its_journal, Settings its_settings, RunId run)
      : keyspace(its_keyspace),
        journal(its_journal),
        settings(std::move(its_settings)),
        ledger(keyspace, journal, settings.name, run),
        reports(ledger),
        pauses{settings.is_paused} {}

  /// Whether a stamp with this time is further ahead than a peer's clock may be.
  [[nodiscard]] bool is_too_early_for(std::uint64_t time) const;

  [[nodiscard]] bool has_logical_clock() const {
    return keyspace.clock_mode() == keyspace::ClockMode::logical;
  }

  /// Whether every member has acknowledged this node's member list.
  [[nodiscard]] bool is_roster_agreed() const;

  /// The least time between two looks at all that every member holds, whose cost grows with the
  /// square of their number.
  [[nodiscard]] Milliseconds survey_interval() const {
    return std::ssize(ledger.peers()) * std::ssize(ledger.peers()) / 50;
  }

  /// Takes in another's member list.
  void merge(const Roster& roster);

  /// Stops replicating until an operator rejoins this node.
  void halt(std::string reason);
  [[nodiscard]] bool is_halted() const { return !ledger.member_state().halted_by.empty(); }

  /// Halts if somebody holds batches of this node's that it has not written.
  void look_for_own_fork(const VersionVector& vector);

  /// Notes how many of this node's batches a member with this vector holds.
  void note_shared(const VersionVector& vector);
  void note_acknowledged();  ///< The same, for what each member has last said.
  void note_linked();

  void inform(std::string text) { notices.push_back({false, std::move(text)}); }
  void warn(std::string text) { notices.push_back({true, std::move(text)}); }

  keyspace::Keyspace& keyspace;
  Journal& journal;
  Settings settings;
  Milliseconds now = 0;  ///< By a steady clock. The keyspace has the wall's.

  Ledger ledger;
  Reports reports;
  std::uint64_t serial = 0;  ///< Of this node's last report.

  Pauses pauses;
  std::map<std::string, Push> pushes;

  std::set<ReplicaId> heard;                     ///< Writers whose batches come on their own links.
  std::map<ReplicaId, std::uint64_t> too_early;  ///< Writers whose next batch waits, with its time.
  std::uint64_t early_arrivals = 0;
  const void* snapshot_source = nullptr;  ///< Whoever is taking one. Only one is, at a time.

  std::set<const VersionVector*> streams;  ///< What each that is going out has copied so far.

  std::vector<Notice> notices;
};

}  // namespace joinery::replication
