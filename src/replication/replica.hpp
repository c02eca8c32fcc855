#pragma once

// Start here. The other files of this part, from the bottom up:
//
//   settings     what a replica is configured with
//   environment  the settings, the keyspace, the time and the log, which the program supplies
//   format/      the journal's entries and the links' messages, as bytes
//   ledger/      which batches this node has, and where they are in its journal
//   membership/  who the members are, what each has reported, whom to admit, and at which level
//   receiving/   checks a peer's batches and snapshots before the ledger takes them
//   sending/     chooses what to send a peer, and what to keep for it
//   shared_reads what members tell each other, so that they evict the same keys
//   pubsub/      what each member subscribes to, and the messages for it
//   tunnels/     streams of bytes between two members, which wait for the batches before them
//   core.hpp     the parts above that both ways of replicating use
//   links/       one way: a conversation with each peer
//   hub/         the other way: posts through a carrier that stores them
//   homes/       which member runs the commands on a prefix, and how that changes hands
//   catch_up     when a node that has started is no longer behind
//   forgetting   when tombstones may go
//   warnings     what an operator has to attend to
//   peer_status  how each other member is doing, for an operator

#include "replication/catch_up.hpp"
#include "replication/homes/homes.hpp"
#include "replication/links/link_set.hpp"
#include "replication/warnings.hpp"

namespace joinery::replication {

namespace hub {
class Hub;
}

/// One member's side of replication: what to store, send, apply and forget. It does no I/O and
/// reads no clock, so that a server and a simulator can run the same code.
class Replica {
 public:
  /// The keyspace must be empty. Load it through `ledger`, and then `start`.
  Replica(keyspace::Keyspace& keyspace, Journal& journal, Settings settings, RunId run);

  ~Replica();

  void set_max_journal(std::uint64_t bytes) { core_.env.set_max_journal(bytes); }

  Ledger& ledger() { return core_.ledger; }
  [[nodiscard]] const Ledger& ledger() const { return core_.ledger; }
  [[nodiscard]] const Reports& reports() const { return core_.reports; }
  Interests& interests() { return core_.interests; }
  Publications& publications() { return core_.publications; }
  Homes& homes() { return homes_; }
  Tunnels& tunnels() { return core_.tunnels; }
  [[nodiscard]] const Packets& packets() const { return core_.packets; }
  Levels& levels() { return core_.levels; }
  [[nodiscard]] const ClockGuard& clock_guard() const { return core_.clock_guard; }

  /// Throws `std::invalid_argument` if the settings contradict what was loaded.
  void start();

  /// Writes its last entries.
  void stop();

  /// By a steady clock. The keyspace is told the wall clock's time.
  void set_time(Milliseconds now) { core_.env.set_time(now); }

  /// Whether clients may use the keyspace: not while this node joins, or loads a snapshot.
  [[nodiscard]] bool is_ready() const { return ledger().has_begun() && !ledger().is_loading(); }

  /// Whether it has had, since it started, all that the peers which it can reach held.
  [[nodiscard]] bool has_caught_up() const { return catch_up_.is_done(); }

  /// It has stopped replicating, until an operator rejoins it.
  [[nodiscard]] bool is_halted() const { return core_.self.is_halted(); }

  /// Call it at the end of each turn, and at least every few dozen milliseconds. It does a little
  /// of the background work, and returns whether there is more to do at once. A snapshot waits
  /// unless it `may_load`.
  bool work(bool may_load = true);

  /// Call it instead of `work` while the disk fails.
  void work_without_disk();

  /// Whether dormant cells are likely to wait long, for a member that is away or behind.
  [[nodiscard]] bool is_held_up() const { return is_held_up_ || ledger().is_taking_snapshot(); }
  /// Whether dormant cells wait only for the next few turns.
  [[nodiscard]] bool forgets_at_once() const {
    return ledger().peers().empty() && is_ready() && !is_copying();
  }

  /// Whether some of what peers have sent waits for later turns.
  [[nodiscard]] bool has_arrivals() const;

  /// Calls `work`, and then seals the turn's batch, for a caller that gathers no larger ones.
  bool step() {
    const bool has_more = work();
    ledger().seal();
    return has_more;
  }

  std::vector<Notice> take_notices() { return core_.env.take_notices(); }

  // Links.

  /// `dialed` is the member that this node called, or empty if it was called.
  Link& open(std::string dialed) { return links_.open(std::move(dialed)); }

  /// The connection is gone; `cause` is why, if the link did not end it.
  void close(Link& link, std::string cause = "") { links_.close(link, std::move(cause)); }

  /// A member could not be dialed, or a connection failed before it had a link.
  void note_problem(const std::string& peer, const std::string& problem) {
    links_.note_problem(peer, problem);
  }

  /// A link that is silent does not count, so that its peer is dialed again.
  [[nodiscard]] bool has_link_to(const std::string& peer) const { return links_.is_up(peer); }
  [[nodiscard]] bool has_silent_link_to(const std::string& peer) const {
    return links_.is_silent(peer);
  }

  /// Null unless the settings give it one.
  hub::Hub* hub() { return hub_.get(); }

  // Checkpoints. Begin one, take its chunks, and then its closing.

  struct Closing {
    Position replay_from;
    Position replay_to;
    std::string header;  ///< The bytes of a `CheckpointHeader`.
  };

  [[nodiscard]] bool may_checkpoint() const {
    return !checkpoint_ && !ledger().is_taking_snapshot() && !core_.env.keyspace().is_dropping();
  }

  /// The journal holds chunks of abandoned snapshots, which only a checkpoint lets go.
  [[nodiscard]] bool wants_checkpoint() const { return core_.intake.wants_checkpoint(); }

  void begin_checkpoint();
  /// Nothing after the last, or while it waits for the disk.
  std::optional<std::string> next_chunk();

  /// Nothing until all that the chunks may hold is durable in the journal.
  std::optional<Closing> close_checkpoint();
  void abandon_checkpoint() { checkpoint_.reset(); }

  /// The first entry that a peer may yet need.
  [[nodiscard]] Position oldest_needed() const {
    return ledger().index().oldest().value_or(ledger().journal_end());
  }

  // What operators and clients ask. A peer's name must be in `ledger().peers()`.

  /// Ends any other backup, and returns the new one's number.
  std::uint64_t begin_backup();

  /// Null once it has been ended, or left unused for half a minute.
  SnapshotStream* backup(std::uint64_t number);
  void end_backup() { backup_.reset(); }

  /// With no name, it is for every peer.
  void pause(const std::optional<std::string>& peer, bool is_paused) {
    core_.pause_control.pause(peer, is_paused);
  }
  [[nodiscard]] const Pauses& pauses() const { return core_.pause_control.pauses(); }

  /// Sends the peer all that this node holds now, for at most this long, and returns what that is.
  VersionVector push(const std::string& peer, Milliseconds patience);

  [[nodiscard]] bool is_held_by(const Peer& peer, const VersionVector& batches) const {
    return core_.reports.is_held_by(peer, batches);
  }
  [[nodiscard]] std::vector<PeerStatus> peer_statuses() const;

  /// For each peer that is heard now, how far its clock is ahead of the keyspace's time. Delay on
  /// the way can only make that look less.
  [[nodiscard]] std::vector<Milliseconds> clock_skews() const;

  /// Gives the name to a new member, or retires the one that has it.
  void add_member(const std::string& name, std::string address);
  void retire_member(const std::string& name);

 private:
  struct Checkpoint {
    Closing closing;
    std::optional<keyspace::Snapshot> cells;  // Until the last chunk has been taken.
  };

  bool take_arrivals();
  bool load_snapshot();
  [[nodiscard]] bool is_copying() const {
    return checkpoint_ || core_.retention.has_pins() || homes_.holds_up_forgetting();
  }
  bool expire();
  void review();
  void trim_journal();
  void review_peers();
  [[nodiscard]] PeerStatus connection_to(const Peer& peer) const;
  [[nodiscard]] PeerStatus status_of(const Peer& peer) const;

  Core core_;
  Forgetting forgetting_;
  CatchUp catch_up_{core_};
  Warnings warnings_{core_, forgetting_};
  Homes homes_{core_};
  LinkSet links_{core_};
  std::unique_ptr<hub::Hub> hub_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<SnapshotStream> backup_;
  std::uint64_t backup_number_ = 0;
  Milliseconds backup_used_at_ = 0;

  std::optional<Milliseconds> reviewed_at_;
  Milliseconds shared_recorded_at_ = 0;
  Milliseconds horizon_ = 0;
  bool is_held_up_ = false;
  bool has_many_expiries_ = false;  // More were due than the last slice took.
};

}  // namespace joinery::replication
