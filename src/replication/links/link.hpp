#pragma once

#include "replication/links/reporter.hpp"

namespace joinery::replication {

/// One end of one connection between two members. Whoever carries it passes in each message that
/// comes, and asks for the next to send whenever there is room.
class Link {
 public:
  /// `dialed` is the member that this node called; empty if it was called.
  Link(Site& site, std::string dialed);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  void receive(std::string_view message);

  /// Bytes have come, if not yet a whole message.
  void hear() { heard_at_ = site_.now; }

  /// Nothing if there is nothing to send for now.
  std::optional<std::string> next_message();

  /// It takes nothing more. The connection should close once `next_message` has given all it has.
  [[nodiscard]] bool is_over() const { return is_over_; }
  [[nodiscard]] bool is_up() const { return feed_ && !is_over_; }
  [[nodiscard]] bool was_dialed() const { return !dialed_.empty(); }

  /// Its name is empty until the peer has said it, unless it was dialed.
  [[nodiscard]] const Peer& peer() const { return peer_; }
  [[nodiscard]] RunId peer_run() const { return peer_run_; }
  [[nodiscard]] bool is_sending_snapshot() const { return feed_ && feed_->is_sending_snapshot(); }

  /// Why it ended; empty if nothing was wrong.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  void end(std::string problem);

  /// Ends it if the peer has fallen silent or has left the cluster, or this node has halted.
  void review();

 private:
  void refuse(Refusal refusal);

  void take(const Hello& hello);
  void take(const Refusal& refusal);
  void take(const Welcome& welcome);
  void take(const Roster& roster) { site_.merge(roster); }
  void take(Report report);
  void take(const Unwanted& unwanted) { feed_->set_unwanted(unwanted.writers); }
  void take(const Offer& offer) { offer_ = offer; }
  void take(const Fetch& /*fetch*/) { feed_->fetch(); }
  void take(const Withdrawal& /*withdrawal*/);
  void take(const Data& data);

  void take_entry(const Batch& batch, std::string_view entry);
  void take_entry(const Chunk& chunk, std::string_view entry);
  void take_entry(const SnapshotEnd& end, std::string_view entry);
  static void take_entry(const MemberState& state, std::string_view entry);

  bool agrees_with(const VersionVector& vector);
  std::optional<std::string> next_fetch();
  void stop_fetching();

  Site& site_;
  std::string dialed_;
  Peer peer_;
  RunId peer_run_ = 0;
  std::uint64_t peer_generation_ = 0;
  bool is_greeted_ = false;  // By a node that may tell this one to halt.
  Milliseconds heard_at_;

  std::deque<std::string> queued_;
  std::optional<Feed> feed_;
  std::optional<Reporter> reporter_;
  std::map<ReplicaId, Ack> acks_;  // The last that came on this link, for reports that repeat it.
  std::optional<Offer> offer_;
  bool is_staging_ = false;

  bool is_over_ = false;
  std::string problem_;
};

}  // namespace joinery::replication
