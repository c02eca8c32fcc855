#pragma once

#include "replication/hub/announcer.hpp"
#include "replication/hub/pieces.hpp"
#include "replication/hub/publisher.hpp"
#include "replication/hub/repair_requester.hpp"
#include "replication/hub/repair_sender.hpp"

namespace joinery::replication::hub {

/// One member's side of replicating through a hub, which stores posts and passes them on. Members
/// need never be there at the same time, and the hub may lose anything.
///
/// Whoever carries it reads each stored lane in order from `start_of`, passes in what comes, and
/// publishes what `next_piece` gives. On any failure it disconnects, and connects again.
class Hub {
 public:
  explicit Hub(Site& site) : site_(site) {}

  void connect(std::size_t max_payload);
  void disconnect(const std::string& cause);

  enum class Loss : std::uint8_t {
    oldest,  ///< It is full, and would only drop them again.
    posts,
    sequence,  ///< It counts afresh. Say so only while disconnected.
  };

  /// The hub has dropped this node's last status, and so perhaps more.
  void note_loss(Loss loss);

  /// The place after which to read a lane. Nothing if it is not to be read yet.
  [[nodiscard]] std::optional<std::uint64_t> start_of(Lane lane) const;

  /// `place` is in the hub's sequence, and is 0 on the live lane.
  void receive(Lane lane, std::string_view piece, std::uint64_t place);

  /// Whether the hub had no more on this lane, when it last said.
  void set_drained(Lane lane, bool is_drained);

  /// Call it at the end of each turn, and then take the pieces.
  void step();
  std::optional<Piece> next_piece();
  void confirm() { outbox_.confirm(); }

  /// Asks all to say so as soon as they hold this batch of this node's.
  void ask_about(std::uint64_t batch);

  /// The node is about to stop. Once `has_left`, the hub has all that it could give.
  void leave() { is_leaving_ = true; }
  [[nodiscard]] bool has_left() const {
    return !is_speaking() || (has_taken_leave_ && outbox_.is_empty());
  }

  [[nodiscard]] const Directory& directory() const { return directory_; }
  [[nodiscard]] bool is_in_snapshot_with(const std::string& name) const {
    return repairs_.is_sending_snapshot_to(name) || receiver_.snapshot_sender() == name;
  }
  /// Why it is not connected.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  struct Reading {
    Reassembler reassembler;
    std::uint64_t place = 0;
    bool is_drained = false;
    bool has_been_drained = false;  // Since it connected.
    bool was_drained = false;       // At any time since the last review.
  };

  Reading& reading(Lane lane) { return readings_.at(static_cast<std::size_t>(lane)); }
  [[nodiscard]] const Reading& reading(Lane lane) const {
    return readings_.at(static_cast<std::size_t>(lane));
  }

  // Not before it has read the statuses, which may show that it has forked.
  [[nodiscard]] bool is_speaking() const { return reading(Lane::status).has_been_drained; }

  void take(Lane lane, const Post& post);
  void take_own(const Sender& sender, const Status& status);
  void review();
  Bookmark bookmark();

  Site& site_;
  Outbox outbox_{site_};
  Directory directory_{site_, outbox_};
  Announcer announcer_{site_, outbox_};
  Publisher publisher_{site_, outbox_};
  RepairSender repairs_{site_, outbox_, directory_};
  Receiver receiver_{site_, outbox_, directory_};
  RepairRequester repair_requester_{site_, outbox_, directory_, receiver_};

  std::array<Reading, kStoredLanes.size() + 1> readings_;
  bool has_spoken_ = false;
  bool is_repairs_turn_ = false;
  std::string problem_ = "the hub has not been reached yet";
  std::string unreadable_;

  Bookmark safe_;    // All before it is durable.
  Bookmark unsafe_;  // And this will be, once the journal is up to the next.
  Position unsafe_until_ = 0;

  Milliseconds next_review_ = 0;
  std::uint64_t asked_about_ = 0;
  Milliseconds asked_at_ = 0;
  bool is_leaving_ = false;
  bool has_taken_leave_ = false;
};

}  // namespace joinery::replication::hub
