#pragma once

#include "replication/forgetting.hpp"
#include "replication/links/link.hpp"

#include <list>

namespace joinery::replication {

namespace hub {
class Hub;
}

/// How another member is doing, as far as this node knows.
struct PeerStatus {
  Peer peer;
  std::string_view link;  ///< "up", "relayed" (heard through another member) or "down".
  bool is_paused = false;
  bool is_in_snapshot = false;
  std::uint64_t lag_batches = 0;   ///< What it lacks of what this node holds.
  Milliseconds lag = 0;            ///< The age of the oldest of those.
  std::uint64_t lead_batches = 0;  ///< What this node lacks of what it holds.
  std::optional<Milliseconds> silence;
  Milliseconds clock_skew = 0;
  bool holds_up_forgetting = false;
  std::string problem;
};

/// One member's side of replication: what to store, send, apply and forget. It does no I/O and
/// reads no clock, so that a server and a simulator can run the same code.
class Replica {
 public:
  /// The keyspace must be empty. Load it through `ledger`, and then `start`.
  Replica(keyspace::Keyspace& keyspace, Journal& journal, Settings settings, RunId run);
  ~Replica();

  Ledger& ledger() { return site_.ledger; }
  [[nodiscard]] const Ledger& ledger() const { return site_.ledger; }
  [[nodiscard]] const Site& site() const { return site_; }

  /// Throws `std::invalid_argument` if the settings contradict what was loaded.
  void start();

  /// Writes its last entries.
  void stop();

  /// By a steady clock. The keyspace is told the wall's.
  void set_time(Milliseconds now) { site_.now = now; }

  /// Whether clients may use the keyspace: not while it joins, or loads a snapshot.
  [[nodiscard]] bool is_ready() const { return ledger().has_begun() && !ledger().is_loading(); }

  /// Call it at the end of each turn, and at least every few dozen milliseconds. It does a little
  /// of the background work, and returns whether there is more to do at once.
  bool work();

  /// The same, and then seals the turn's batch, for a caller that does not gather several turns'.
  bool step() {
    const bool has_more = work();
    ledger().seal();
    return has_more;
  }

  std::vector<Notice> take_notices() { return std::exchange(site_.notices, {}); }

  // Links.

  Link& open(std::string dialed);

  /// The connection is gone; `cause` is why, if the link did not end it.
  void close(Link& link, std::string cause = "");

  /// A member could not be dialed, or a connection failed before it had a link.
  void note_problem(const std::string& peer, const std::string& problem);
  [[nodiscard]] bool has_link_to(const std::string& peer) const;

  /// Null unless the settings give it one.
  hub::Hub* hub() { return hub_.get(); }

  // Checkpoints. Begin one, take its chunks, and then its closing.

  struct Closing {
    Position replay_from;
    Position replay_to;
    std::string note;
  };

  [[nodiscard]] bool may_checkpoint() const { return !checkpoint_ && !is_taking_snapshot(); }
  void begin_checkpoint();
  std::optional<std::string> next_chunk();

  /// Nothing until all that the chunks may hold is durable in the journal.
  std::optional<Closing> close_checkpoint();
  void abandon_checkpoint() { checkpoint_.reset(); }

  /// The first entry that a peer may yet need.
  [[nodiscard]] Position oldest_needed() const {
    return ledger().index().oldest().value_or(site_.journal.end());
  }

  // What operators and clients ask. A peer's name must be in `ledger().peers()`.

  /// Ends any other, and returns its number.
  std::uint64_t begin_backup();

  /// Null once it has been ended, or left unused for half a minute.
  SnapshotStream* backup(std::uint64_t number);
  void end_backup() { backup_.reset(); }

  void pause(const std::optional<std::string>& peer, bool is_paused);

  /// Sends the peer all that this node holds now, for at most this long, and returns what that is.
  VersionVector push(const std::string& peer, Milliseconds patience);

  [[nodiscard]] bool is_held_by(const Peer& peer, const VersionVector& batches) const;
  [[nodiscard]] std::vector<PeerStatus> peer_statuses() const;

  /// Gives the name to a new member, or retires the one that has it.
  void add_member(const std::string& name, std::string address);
  void retire_member(const std::string& name);

 private:
  // A link that is down for less than this is likely coming back, so its writer is not yet relayed.
  static constexpr Milliseconds kRelayAfter = 1000;

  struct Checkpoint {
    Closing closing;
    std::optional<keyspace::Snapshot> snapshot;
  };

  [[nodiscard]] bool is_taking_snapshot() const {
    return site_.snapshot_source != nullptr || ledger().is_loading();
  }
  bool expire();
  void review();
  void review_links();
  void review_forgetting();
  void keep_one_link(Link& older, Link& newer) const;
  [[nodiscard]] const Link* link_to(const std::string& peer) const;
  [[nodiscard]] PeerStatus status_of(const Peer& peer) const;
  void describe_link(PeerStatus& status) const;
  void describe_hub(PeerStatus& status) const;

  Site site_;
  Forgetting forgetting_;
  std::list<Link> links_;
  std::unique_ptr<hub::Hub> hub_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<SnapshotStream> backup_;
  std::uint64_t backup_number_ = 0;
  Milliseconds backup_used_at_ = 0;

  std::optional<Milliseconds> reviewed_at_;
  Milliseconds horizon_ = 0;
  std::map<std::string, Milliseconds> last_linked_;
  std::set<std::string> linked_;
  std::map<std::string, std::string> problems_;
  std::map<std::string, Milliseconds> holding_up_since_;
  bool has_announced_halt_ = false;
};

}  // namespace joinery::replication
