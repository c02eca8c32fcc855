#pragma once

#include "replication/hub/directory.hpp"

namespace joinery::replication::hub {

/// Applies the batches and snapshots that come through the hub. Its methods throw `DecodeError`.
class Receiver {
 public:
  Receiver(Core& core, Outbox& outbox, Directory& directory)
      : core_(core), outbox_(outbox), directory_(directory) {}

  void take(const Sender& sender, const Batches& batches);
  void take(const Sender& sender, const RepairPart& part);

  /// Applies what came early and now fits, and gives up a snapshot that has stalled.
  void review(bool has_read_all_mail);

  /// The last of each writer's batches that came before its turn.
  [[nodiscard]] VersionVector early() const;

  /// Whose snapshot is coming; empty if none is.
  [[nodiscard]] std::string snapshot_sender() const {
    return staging_ ? staging_->sender.name : "";
  }

  /// How many parts have been of use.
  [[nodiscard]] std::uint64_t progress() const { return progress_; }

 private:
  // A snapshot, and the repair whose parts bring it.
  struct Staging {
    Staging(Core& core, const Sender& its_sender, const RepairPart& first)
        : snapshot(core.intake, its_sender.peer()),
          sender(its_sender),
          repair(first.repair),
          next_index(first.index),
          heard_at(core.env.listening_time()) {}

    IncomingSnapshot snapshot;
    Sender sender;
    std::uint64_t repair;
    std::uint64_t next_index;
    Milliseconds heard_at;  // In listening time.
  };
  struct Early {
    Sender sender;
    std::string entry;
  };

  bool take_entry(const Sender& sender, std::string_view entry);
  bool follows(const Sender& sender, const RepairPart& part, bool is_first);
  void finish_snapshot(const Sender& sender, const SnapshotEnd& end, std::string_view entry);
  void apply_early(const ReplicaId& writer);
  Early pop_early(std::map<std::uint64_t, Early>& batches);

  Core& core_;
  Outbox& outbox_;
  Directory& directory_;
  std::optional<Staging> staging_;
  std::uint64_t progress_ = 0;

  // Batches that came before their turn. If they were dropped, a new gap would open while one is
  // being repaired.
  std::map<ReplicaId, std::map<std::uint64_t, Early>> early_;
  std::size_t early_bytes_ = 0;
};

}  // namespace joinery::replication::hub
