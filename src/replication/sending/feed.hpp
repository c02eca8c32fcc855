#pragma once

#include "replication/sending/snapshot_stream.hpp"

namespace joinery::replication {

/// Chooses the data to send one peer: the durable batches that it lacks, in the journal's order, or
/// a snapshot if the journal no longer has them.
class Feed {
 public:
  /// From `offered`, `accepted` and `streaming` it also goes back to `batches`, with a
  /// `Withdrawal`: when the snapshot is no longer needed, sending is paused, or the stream fails.
  enum class State : std::uint8_t {
    batches,    ///< To `offered`, with an `Offer`, when the peer needs a snapshot.
    offered,    ///< To `accepted`, when the peer's `Acceptance` comes.
    accepted,   ///< To `streaming`, with the first chunk.
    streaming,  ///< To `delivered`, with the `SnapshotEnd`.
    delivered,  ///< To `batches`, when the peer acknowledges the snapshot. It sends nothing.
  };

  Feed(Core& core, std::string peer, bool is_joining, VersionVector held);

  [[nodiscard]] State state() const { return state_; }

  /// The peer has said that it holds these.
  void acknowledge(const VersionVector& held);

  /// The peer has itself sent this batch.
  void note_held(const ReplicaId& writer, Head head) { raise(held_, writer, head); }

  /// No batch is sent until the peer has said whose it does not want.
  void set_unwanted(std::set<ReplicaId> writers);
  [[nodiscard]] bool knows_wishes() const { return unwanted_.has_value(); }
  [[nodiscard]] bool wants(const ReplicaId& writer) const {
    return unwanted_ && !unwanted_->contains(writer);
  }

  void note_acceptance();

  /// It has given a whole snapshot, or all the batches that are wanted or pushed so far.
  [[nodiscard]] bool is_spent() const;

  /// Nothing if there is nothing to send for now.
  std::optional<std::string> next_message();

 private:
  [[nodiscard]] bool is_held_back() const;
  [[nodiscard]] VersionVector goal() const;
  [[nodiscard]] std::optional<BatchIndex::Next> next_batch() const;
  [[nodiscard]] bool needs_snapshot(const std::optional<BatchIndex::Next>& next) const;
  std::optional<std::string> send_batch_or_offer();
  std::optional<std::string> follow_up_offer();
  std::optional<std::string> continue_snapshot();
  std::string withdraw();

  Core& core_;
  std::string peer_;
  State state_ = State::batches;
  bool is_joining_;
  VersionVector held_;
  VersionVector sent_;  // Includes `held_`. The rest is on its way, unless the peer drops it.
  std::optional<std::set<ReplicaId>> unwanted_;
  VersionVector required_;  // What a batch has had to wait for. It is sent even if it is unwanted.
  std::optional<SnapshotStream> stream_;  // While `streaming`.
  VersionVector delivered_;               // While `delivered`: the batches in the snapshot.
};

}  // namespace joinery::replication
