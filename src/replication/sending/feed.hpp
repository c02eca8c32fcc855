#pragma once

#include "replication/sending/snapshot_stream.hpp"

namespace joinery::replication {

/// Chooses the data to send one peer: the durable batches that it lacks, in the journal's order, or
/// a snapshot where the journal no longer has them.
class Feed {
 public:
  Feed(Site& site, const Hello& peer);

  /// The peer has said that it holds these.
  void acknowledge(const VersionVector& vector);
  void note_held(const ReplicaId& writer, Head head) { raise(held_, writer, head); }

  void set_unwanted(std::set<ReplicaId> writers);
  [[nodiscard]] bool wants(const ReplicaId& writer) const {
    return unwanted_ && !unwanted_->contains(writer);
  }

  void fetch() { is_fetched_ = true; }
  [[nodiscard]] bool is_sending_snapshot() const { return stream_.has_value(); }

  /// It has given a whole snapshot, or all that is wanted or pushed so far.
  [[nodiscard]] bool is_spent() const;

  /// Nothing if there is nothing to send for now.
  std::optional<std::string> next_message();

 private:
  [[nodiscard]] VersionVector goal() const;
  [[nodiscard]] bool may_admit_newcomer() const;
  std::optional<std::string> offer_snapshot();
  std::optional<std::string> continue_snapshot(SnapshotStream& stream);
  std::string withdraw();

  Site& site_;
  std::string peer_;
  bool is_joining_;
  VersionVector held_;
  VersionVector sent_;  // And, unless the link breaks or the peer says otherwise, soon held.
  std::optional<std::set<ReplicaId>> unwanted_;
  bool has_offered_ = false;
  bool is_fetched_ = false;
  std::optional<SnapshotStream> stream_;
  VersionVector last_snapshot_;  // Nothing more is sent until the peer holds it.
};

}  // namespace joinery::replication
