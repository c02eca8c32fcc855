#pragma once

#include "replication/links/reporter.hpp"

namespace joinery::replication {

/// One end of one connection between two members. Its carrier passes in each message that comes,
/// and asks for the next to send whenever there is room.
class Link {
 public:
  /// From any state it goes to `over`: on a refusal, after too long a silence, or by `end`.
  enum class State : std::uint8_t {
    greeting,          ///< To `up` or `awaiting_welcome`, by the peer's `Hello`.
    awaiting_welcome,  ///< This node is a newcomer. The peer's `Welcome` ends the link.
    up,                ///< To `silent`, after five seconds without a byte.
    silent,            ///< To `up`, by any byte: the peer was only busy. It sends nothing.
    over,
  };

  /// `dialed` is the member that this node called, or empty if it was called. `linked_writers` are
  /// those whose batches come on their own links, and need no relaying.
  Link(Core& core, const std::set<ReplicaId>& linked_writers, std::string dialed);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// The peer is refused unless its carrier can vouch for the name that it gives.
  void require_name(std::function<bool(std::string_view)> is_proven) {
    is_name_proven_ = std::move(is_proven);
  }

  /// Only while it is receptive.
  void receive(std::string_view message);

  /// False while it has an entry that must wait for later turns. The carrier then stops reading,
  /// which makes the peer stop sending.
  [[nodiscard]] bool is_receptive() const { return !arrival_; }

  /// Goes on with that entry, or with a snapshot that waits for its turn.
  void work();

  /// Bytes have come, if not yet a whole message; or the carrier is not reading for now.
  void hear();
  /// Some of a large message has come.
  void note_part() { core_.intake.note_part(); }

  /// Nothing if there is nothing to send for now.
  std::optional<std::string> next_message();

  /// It takes nothing more. The connection should close once `next_message` has given all it has.
  [[nodiscard]] bool is_over() const { return state_ == State::over; }
  [[nodiscard]] bool is_up() const { return state_ == State::up; }
  [[nodiscard]] bool is_silent() const { return state_ == State::silent; }
  [[nodiscard]] bool was_dialed() const { return !dialed_.empty(); }

  /// Its name is empty until the peer has said it, unless it was dialed.
  [[nodiscard]] const Peer& peer() const { return peer_; }
  [[nodiscard]] RunId peer_run() const { return peer_run_; }

  /// In either direction.
  [[nodiscard]] bool carries_snapshot() const {
    return incoming_ || (feed_ && feed_->state() == Feed::State::streaming);
  }

  /// Why it is silent or over; empty if nothing was wrong.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  void end(std::string problem);

  /// Applies the limits on silence. Ends it if the peer is dismissed, or this node has halted.
  void review();

 private:
  // False if the peer went back to an older program just as the level rose.
  [[nodiscard]] bool can_peer_read() const {
    return traits_of(peer_run_).top_level >= core_.ledger.level();
  }

  void refuse(Refusal refusal);
  void refuse(const DecodeError& error);

  void take(const Hello& hello);
  void take(const Refusal& refusal);
  void take(const Welcome& welcome);
  void take(const Roster& roster) { core_.self.merge(roster); }
  void take(Report report);
  void take(const Unwanted& unwanted);
  void take(const Offer& offer) { offer_ = offer; }
  void take(const Acceptance& /*acceptance*/) { feed_->note_acceptance(); }
  void take(const Withdrawal& /*withdrawal*/);
  void take(const Data& data);
  void take(const Reads& reads) { core_.reads.take(reads); }

  void take(InterestBucket bucket) { core_.interests.take(std::move(bucket)); }
  void take(const Bundle& bundle);
  void take(const BundleReceipt& receipt) { bundles_->take(receipt); }
  void take(Packet packet) { core_.packets.take(std::move(packet), peer_); }
  void take_arrival();
  void take_batch(Arrival& arrival);
  void take_chunk(const Arrival& arrival);
  void finish_snapshot();

  std::optional<std::string> accept_offer();
  std::optional<std::string> next_reads();
  std::optional<std::string> next_for_subscribers();
  [[nodiscard]] bool knows_level_two() const { return traits_of(peer_run_).top_level > Level::one; }
  [[nodiscard]] bool relays(const ReplicaId& writer) const;
  [[nodiscard]] bool carries(const Bundle& bundle) const;

  Core& core_;
  const std::set<ReplicaId>& linked_writers_;
  std::string dialed_;
  std::function<bool(std::string_view)> is_name_proven_;
  State state_ = State::greeting;
  std::string problem_;
  Milliseconds heard_at_;  // In listening time.
  std::deque<std::string> queued_;

  // From the peer's `Hello`.
  Peer peer_;
  RunId peer_run_ = 0;
  std::uint64_t peer_generation_ = 0;

  // Once it has been up.
  std::optional<Feed> feed_;
  std::optional<Reporter> reporter_;
  std::map<ReplicaId, Ack> acks_;  // The last that came on this link, for reports that omit it.
  std::optional<Offer> offer_;     // The peer's, until this node accepts it.
  std::uint64_t reads_place_ = 0;
  std::uint64_t reads_kept_at_first_ = core_.reads.end();
  std::uint64_t interests_place_ = 0;
  std::optional<BundleFeed> bundles_;
  std::optional<PacketFeed> packets_;
  std::optional<BundleReceipt> owed_receipt_;
  std::optional<Arrival> arrival_;
  std::optional<IncomingSnapshot> incoming_;
};

}  // namespace joinery::replication
