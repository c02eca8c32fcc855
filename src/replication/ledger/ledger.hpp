#pragma once

#include "keyspace/keyspace.hpp"
#include "replication/format/messages.hpp"
#include "replication/ledger/batch_index.hpp"

namespace joinery::replication {

using keyspace::Milliseconds;

/// Keeps the keyspace, the journal and the history in step: whatever changes one is an entry in the
/// next, and replaying the entries gives all three back.
class Ledger {
 public:
  Ledger(keyspace::Keyspace& keyspace, Journal& journal, std::string name, RunId run);

  // Loading. These throw `DecodeError`.

  void restore(std::string_view note);
  void replay(Position position, std::string_view entry, bool is_in_checkpoint);

  /// For a checkpoint that begins now.
  std::string note();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const ReplicaId& writer() const { return keyspace_.clock().replica(); }
  [[nodiscard]] const MemberState& member_state() const { return state_; }
  [[nodiscard]] std::uint64_t roster_digest() const { return roster_digest_; }
  [[nodiscard]] const std::vector<Peer>& peers() const { return peers_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const VersionVector& applied() const { return history_.applied; }
  BatchIndex& index() { return index_; }
  [[nodiscard]] const BatchIndex& index() const { return index_; }

  void amend(MemberState state);

  /// Writes the first batch of this node's run. Clients may write from then on.
  void begin_run();
  [[nodiscard]] RunId run() const { return durable_.run; }
  [[nodiscard]] bool has_begun() const { return start_ != 0; }

  /// Makes a batch of what has been written to the keyspace, if anything has.
  void seal();

  /// Merges a peer's batch, which fits and has been read through. Returns its position.
  Position accept(const Batch& batch, std::string_view entry);

  /// Puts a peer's chunk in the journal, and no further.
  void stage(const Chunk& chunk, std::string_view entry);

  /// Commits to the staged chunks. Until `load_chunk` has merged them all, nobody may read.
  Position commit(const SnapshotEnd& end, std::string_view entry);
  [[nodiscard]] bool is_loading() const { return is_loading_; }
  void load_chunk();

  /// How many snapshots it has committed to.
  [[nodiscard]] std::uint64_t snapshots() const { return snapshots_; }

  void forget(const VersionVector& batches) { history_.forget(batches); }

  /// The journal is durable up to there.
  void set_durable(Position extent);
  [[nodiscard]] Position durable_extent() const { return durable_extent_; }
  [[nodiscard]] const Ack& durable() const { return durable_; }

  /// All that this node wrote before this time is durable.
  [[nodiscard]] Milliseconds durable_time() const;

 private:
  // An entry that is not yet durable, and what it will let this node acknowledge.
  struct Pending {
    Position position;
    Milliseconds time;
    std::uint64_t roster;
    boost::container::small_vector<VersionVector::value_type, 1> heads;
  };

  Position append(const Batch& batch, std::string entry);
  void write_batch(std::optional<VersionVector> basis);
  void acknowledge_now();
  void acknowledge_when_durable(Position position);
  void adopt(MemberState state);
  void adopt(const SnapshotEnd& end);
  void note_staged(const Chunk& chunk, Position position);

  keyspace::Keyspace& keyspace_;
  Journal& journal_;
  std::string name_;
  std::uint64_t start_ = 0;  // The number of the run's first batch.

  MemberState state_;
  std::uint64_t roster_digest_ = 0;
  std::vector<Peer> peers_;
  History history_;
  BatchIndex index_;

  std::deque<Position> staged_;
  bool is_loading_ = false;
  std::uint64_t snapshots_ = 0;

  std::deque<Pending> pending_;
  Position durable_extent_ = 0;
  Ack durable_;
  Milliseconds durable_time_ = 0;
};

}  // namespace joinery::replication
