#pragma once

#include "replication/hub/directory.hpp"

namespace joinery::replication::hub {

/// Applies the batches and snapshots that come. All of it throws `DecodeError`.
class Receiver {
 public:
  Receiver(Site& site, Outbox& outbox, Directory& directory)
      : site_(site), outbox_(outbox), directory_(directory) {}
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() { stop_staging(); }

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
  struct Staging {
    Sender sender;
    std::uint64_t repair;
    std::uint64_t next_index;
    Milliseconds at;
  };
  struct Early {
    Sender sender;
    std::string entry;
  };

  bool take_entry(const Sender& sender, std::string_view entry);
  bool follows(const Sender& sender, const RepairPart& part, bool is_first);
  void finish_snapshot(const Sender& sender, const SnapshotEnd& end, std::string_view entry);
  void stop_staging();
  void apply_early(const ReplicaId& writer);
  Early pop_early(std::map<std::uint64_t, Early>& batches);

  Site& site_;
  Outbox& outbox_;
  Directory& directory_;
  std::optional<Staging> staging_;
  std::uint64_t progress_ = 0;

  // Without these, a member that is mending one gap would be making the next.
  std::map<ReplicaId, std::map<std::uint64_t, Early>> early_;
  std::size_t early_bytes_ = 0;
};

}  // namespace joinery::replication::hub
