#pragma once

#include "replication/environment.hpp"
#include "replication/membership/reports.hpp"

#include <list>

namespace joinery::replication {

/// Decides how long the journal keeps batches that a peer lacks.
///
/// - For a peer that is away or paused, it keeps `max_journal` bytes.
/// - For a peer that is being served, it keeps the data's size more, since up to there batches cost
///   less than a snapshot. It also keeps the last ten seconds, whatever their size.
/// - From the start of a snapshot until its peer has caught up, it adds twice the snapshot's size.
/// - It does the same for a peer that needs a snapshot and may be taking another member's, so that
///   one snapshot is enough.
///
/// So a peer catches up if its link and its merging are each faster than the writes: less than the
/// snapshot's size is written while the snapshot travels, and less again while it is loaded.
class Retention {
 public:
  /// Keeps the batches that are made while a snapshot is being sent.
  class Pin {
   public:
    Pin(Retention& retention, VersionVector copied);
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin() { retention_.pins_.erase(claim_); }

    /// The batches that the snapshot includes so far.
    [[nodiscard]] const VersionVector& copied() const { return claim_->held; }
    void note_copied(const ReplicaId& writer, Head head) { raise(claim_->held, writer, head); }
    void note_sent(std::size_t bytes) { claim_->extra_bytes += 2 * bytes; }

    /// The snapshot is complete. The batches after it are kept until this peer has caught up.
    void hand_over_to(const std::string& peer) { retention_.catching_up_[peer] = *claim_; }

   private:
    Retention& retention_;
    std::list<BatchIndex::Claim>::iterator claim_;
  };

  Retention(Environment& env, Ledger& ledger, const Reports& reports)
      : env_(env), ledger_(ledger), reports_(reports) {}

  [[nodiscard]] bool has_pins() const { return !pins_.empty(); }

  /// Whether a peer needs a snapshot, or has yet to catch up after one.
  [[nodiscard]] bool is_any_catching_up() const { return !catching_up_.empty(); }

  /// Drops batches from the index. `served` are the peers that are present and not paused.
  /// `published` is the last of its own batches that this node has given the hub, if it is doing
  /// so.
  void trim(const std::vector<const Peer*>& served, std::optional<std::uint64_t> published);

  /// Whether the peer has been sent a whole snapshot, is present, and has yet to load it.
  [[nodiscard]] bool is_loading_snapshot(const Peer& peer) const;

  /// The peer was being served, and yet the journal has dropped a batch that it needs.
  void note_overrun(const std::string& peer);

  /// From then until it catches up, or goes away.
  [[nodiscard]] bool is_overrun(const std::string& peer) const { return overrun_.contains(peer); }

 private:
  [[nodiscard]] BatchIndex::Claim claim_of(const Peer& peer) const;
  [[nodiscard]] bool has_caught_up(const Peer& peer) const;
  void release_those_caught_up(const std::vector<const Peer*>& served);

  Environment& env_;
  Ledger& ledger_;
  const Reports& reports_;
  std::list<BatchIndex::Claim> pins_;
  std::map<std::string, BatchIndex::Claim> catching_up_;
  std::map<std::string, Milliseconds> overrun_;  // When the operator was last warned.
};

}  // namespace joinery::replication
