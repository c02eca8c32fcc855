#pragma once

#include "replication/hub/directory.hpp"
#include "replication/hub/early_batches.hpp"

#include <list>

namespace joinery::replication::hub {

/// Applies the batches and snapshots that come through the hub. It takes a slice of them each turn,
/// and the rest wait in a queue.
class Receiver {
 public:
  Receiver(Core& core, Outbox& outbox, Directory& directory)
      : core_(core), outbox_(outbox), directory_(directory) {}

  // These throw `DecodeError`, for an entry that is then dropped.

  void take(const Sender& sender, const Batches& batches);
  void take(const Sender& sender, const RepairPart& part);

  /// Begins a turn.
  void work();

  [[nodiscard]] std::size_t queued_bytes() const { return queued_bytes_; }
  [[nodiscard]] bool is_idle() const { return queue_.empty(); }

  /// Gives up a snapshot that has stalled.
  void review(bool has_read_all_mail);

  [[nodiscard]] const EarlyBatches& early() const { return early_; }

  /// Whose snapshot is coming; empty if none is.
  [[nodiscard]] std::string snapshot_sender() const {
    return staging_ ? staging_->sender.name : "";
  }

  /// How many parts of repairs have been of use.
  [[nodiscard]] std::uint64_t progress() const { return progress_; }

 private:
  struct Queued {
    Sender sender;
    std::optional<RepairPart> part;  // Without its message.
    std::optional<Arrival> arrival;  // Nothing for a `Withdrawal`.
    std::size_t bytes = 0;
  };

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

  Queued& enqueue(std::list<Queued>::iterator before, const Sender& sender,
                  std::optional<std::string_view> entry);
  void enqueue_early();
  void drain();
  bool try_apply(Queued& queued);
  bool apply_batch(const Sender& sender, Arrival& arrival);
  void apply_part(const Sender& sender, const RepairPart& part, Arrival& arrival);
  bool follows(const Sender& sender, const RepairPart& part, bool is_first);
  void finish_snapshot();

  Core& core_;
  Outbox& outbox_;
  Directory& directory_;
  std::list<Queued> queue_;
  std::size_t queued_bytes_ = 0;
  std::size_t bytes_this_turn_ = 0;
  EarlyBatches early_;
  std::optional<Staging> staging_;
  std::uint64_t progress_ = 0;
};

}  // namespace joinery::replication::hub
