#pragma once

#include "keyspace/keyspace.hpp"
#include "replication/format/messages.hpp"
#include "replication/ledger/batch_index.hpp"
#include "replication/ledger/home_table.hpp"

namespace joinery::replication {

using keyspace::Milliseconds;

/// Keeps the keyspace, the history, the member state and the homes in step with the journal. Every
/// change to them is an entry, and replaying the entries gives them all back.
class Ledger {
 public:
  Ledger(keyspace::Keyspace& keyspace, Journal& journal, std::string name, RunId run);

  // Loading. These throw `DecodeError`.

  void restore(std::string_view header);
  void replay(Position position, std::string_view entry, bool is_in_checkpoint);
  /// The run's id gets its traits here.
  void finish_replay(Level top_level);

  /// Returns the header for a checkpoint that begins now.
  std::string begin_checkpoint();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const ReplicaId& writer() const { return keyspace_.clock().replica(); }
  [[nodiscard]] const MemberState& member_state() const { return state_; }
  [[nodiscard]] std::uint64_t roster_digest() const { return roster_digest_; }
  [[nodiscard]] const std::vector<Peer>& peers() const { return peers_; }
  /// Null if no peer has that name.
  [[nodiscard]] const Peer* peer_named(const std::string& name) const {
    const auto found = std::ranges::find(peers_, name, &Peer::name);
    return found == peers_.end() ? nullptr : &*found;
  }
  [[nodiscard]] bool is_peer(const ReplicaId& member) const {
    return std::ranges::count(peers_, member, &Peer::writer) > 0;
  }
  [[nodiscard]] bool is_member(const ReplicaId& member) const {
    return member == writer() || is_peer(member);
  }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const VersionVector& applied() const { return history_.applied; }
  BatchIndex& index() { return index_; }
  [[nodiscard]] const BatchIndex& index() const { return index_; }

  /// The number of the batch that has this node's last write, which may still be open.
  [[nodiscard]] std::uint64_t last_batch() const {
    return number_in(applied(), writer()) + (keyspace_.batch().empty() ? 0 : 1);
  }

  /// The batches that hold all that can be read here now.
  [[nodiscard]] VersionVector visible() const {
    VersionVector batches = applied();
    raise(batches, writer(), {last_batch(), run()});
    return batches;
  }

  [[nodiscard]] Position journal_end() const { return journal_.end(); }

  /// Null if the disk has yet to give it.
  Journal::Bytes try_read(Position position) { return journal_.try_read(position); }

  /// Replaces the member state.
  void amend(MemberState state);

  /// The highest of any entry in the journal. This node's own entries are of that level.
  [[nodiscard]] Level level() const { return keyspace_.level(); }
  /// Raises it at once. The peers follow when they get this node's next batch.
  void raise_level(Level level);
  /// The same, in the middle of a command. It takes effect with the open batch.
  void raise_level_of_open_batch(Level level);

  /// Makes a batch even if nothing has been written.
  void seal_always() { write_batch(std::nullopt); }

  /// Writes the first batch of this node's run. Clients may write from then on.
  void begin_run();
  [[nodiscard]] RunId run() const { return durable_.run; }
  [[nodiscard]] bool has_begun() const { return start_ != 0; }

  /// Makes a batch of what has been written to the keyspace, if anything has.
  void seal();

  /// Merges a peer's batch, which fits and has been read through, and returns its position. With a
  /// survey it only begins the merge; the keyspace holds the batch's keys until that is done.
  Position accept(const Batch& batch, const Journal::Bytes& entry,
                  std::optional<keyspace::Survey> survey);

  // Homes.

  [[nodiscard]] const HomeTable& homes() const { return homes_; }
  /// Is called as soon as a term or a stance has changed.
  std::function<void()> on_homes_change = [] {};

  /// Makes a batch that has the note, and no new write. Not during a merge.
  void write_note(HomeNote note, std::string_view copied_cells = {});

  /// What that member has to apply before a batch with this note.
  [[nodiscard]] const VersionVector& dependencies(const HomeNote& note,
                                                  std::string_view member) const;

  /// It changes whenever the cells stop being the sum of the batches' deltas.
  [[nodiscard]] std::uint64_t voidings() const { return term_changes_ + keyspace_.voidings(); }

  void discard_spare_archives() { journal_.discard_spare_archives(); }

  // Taking a peer's snapshot: see `SnapshotState`.

  void begin_staging();
  void stage(const Chunk& chunk, const Journal::Bytes& entry);
  void abandon_staging();
  Position commit(const SnapshotEnd& end, const Journal::Bytes& entry);

  /// Goes on with the next chunk, in slices if it is larger than `slice_bytes`. Returns false if it
  /// has to wait, for the disk or for another merge.
  bool load_chunk(std::size_t slice_bytes);

  [[nodiscard]] bool is_staging() const { return snapshot_state_ == SnapshotState::staging; }
  [[nodiscard]] bool is_loading() const { return snapshot_state_ == SnapshotState::loading; }
  [[nodiscard]] bool is_taking_snapshot() const { return snapshot_state_ != SnapshotState::none; }

  /// The size of the chunks that have been abandoned since the last checkpoint began.
  [[nodiscard]] std::uint64_t abandoned_bytes() const { return abandoned_bytes_; }

  /// How many snapshots it has committed to.
  [[nodiscard]] std::uint64_t snapshots() const { return snapshots_; }

  /// Records that these batches' tombstones may be gone.
  void forget(const VersionVector& batches);

  /// The journal is durable up to there.
  void set_durable(Position extent);
  [[nodiscard]] Position durable_extent() const { return durable_extent_; }
  [[nodiscard]] const Ack& durable() const { return durable_; }

  /// All that this node wrote before this time is durable.
  [[nodiscard]] Milliseconds durable_time() const;

 private:
  enum class SnapshotState : std::uint8_t {
    none,     // To `staging`, by `begin_staging`.
    staging,  // Chunks go only to the journal. To `loading` by `commit`, or else back to `none`.
    loading,  // Nobody may read the keyspace. To `none`, when the last chunk has been merged.
  };

  // An entry that is not yet durable, and what it will let this node acknowledge.
  struct Pending {
    Position position;
    Milliseconds time;
    std::uint64_t roster;
    boost::container::small_vector<VersionVector::value_type, 1> heads;
  };

  Position store(Journal::Bytes entry);
  void observe_level(std::string_view record);
  Position append(const Batch& batch, Journal::Bytes entry);
  void write_batch(std::optional<VersionVector> basis);
  [[nodiscard]] bool is_all_durable() const;
  void acknowledge_now();
  void acknowledge_when_durable(Position position);
  void adopt(MemberState state);
  void adopt(const SnapshotEnd& end, std::string_view entry);
  void note_staged(const Chunk& chunk, Position position);
  void drop_staged();
  void note_loaded();

  HomeNote note_for_open_batch();
  [[nodiscard]] keyspace::KeyTest void_keys_of(const ReplicaId& batch_writer) const;
  void take_note(const Batch& batch, HomeNote note);
  void take_homes(const SnapshotEnd& end, HomeState theirs);
  void drop_cells(std::set<Prefix> prefixes, bool is_loss);

  keyspace::Keyspace& keyspace_;
  Journal& journal_;
  std::string name_;
  std::uint64_t start_ = 0;  // The number of the run's first batch.

  MemberState state_;
  std::uint64_t roster_digest_ = 0;
  std::vector<Peer> peers_;
  History history_;
  BatchIndex index_;
  HomeTable homes_;
  std::uint64_t term_changes_ = 0;

  SnapshotState snapshot_state_ = SnapshotState::none;
  std::deque<Position> staged_;
  keyspace::KeyTest void_in_snapshot_;
  // Of the first staged chunk, while it is loaded.
  Journal::Bytes chunk_;
  std::optional<keyspace::Survey> survey_;  // If it is large.
  keyspace::PageWait pages_;

  std::uint64_t staged_bytes_ = 0;
  std::uint64_t abandoned_bytes_ = 0;
  std::uint64_t snapshots_ = 0;

  std::deque<Pending> pending_;
  Position durable_extent_ = 0;
  Ack durable_;
  Milliseconds durable_time_ = 0;
};

}  // namespace joinery::replication
