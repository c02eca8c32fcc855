#pragma once

#include "replication/hub/announcer.hpp"
#include "replication/hub/messenger.hpp"
#include "replication/hub/pace.hpp"
#include "replication/hub/pieces.hpp"
#include "replication/hub/publisher.hpp"
#include "replication/hub/repair_requester.hpp"
#include "replication/hub/repair_sender.hpp"
#include "replication/peer_status.hpp"

namespace joinery::replication::hub {

/// One member's side of replicating through a hub, which stores posts and passes them on. Members
/// need never be present at the same time, and the hub may lose anything.
///
/// Its carrier reads each stored lane in order from `start_of`, passes in what comes, and
/// publishes what `next_piece` gives. On any failure it disconnects, and connects again.
class Hub {
 public:
  explicit Hub(Core& core) : core_(core) {}

  void connect(std::size_t max_payload);
  void disconnect(const std::string& cause);

  enum class Loss : std::uint8_t {
    oldest,    ///< The hub is full, and would only drop them again.
    posts,     ///< They are posted again.
    sequence,  ///< Its places start again from 1. Report this only while disconnected.
  };

  /// The hub has dropped this node's last status, and so perhaps more.
  void note_loss(Loss loss);

  /// The place after which to read a lane. Nothing if it is not to be read yet.
  [[nodiscard]] std::optional<std::uint64_t> start_of(Lane lane) const;

  /// `place` is in the hub's sequence, and is 0 on the live lane.
  void receive(Lane lane, std::string_view piece, std::uint64_t place);

  /// False while so much waits to be applied that the carrier should pass in no more.
  [[nodiscard]] bool is_receptive() const;

  /// The replica calls this each turn, to go on with what waits.
  void work();
  [[nodiscard]] bool has_arrivals() const { return !receiver_.is_idle(); }

  /// Until this node has once applied all the batches that the hub stores: how far it has read.
  [[nodiscard]] std::optional<std::uint64_t> backlog_place() const {
    const Reading& batches = reading(Lane::batches);
    const bool is_through = batches.has_been_drained && receiver_.is_idle();
    return is_speaking() && !is_through ? std::optional(batches.place) : std::nullopt;
  }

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

  [[nodiscard]] Pace pace() const { return Pace(core_.ledger); }
  [[nodiscard]] bool is_present(const std::string& name) const {
    return directory_.is_present(name);
  }

  /// While this node is publishing its batches, the last that the hub has confirmed.
  [[nodiscard]] std::optional<std::uint64_t> publishing_after() const;

  /// Fills in what depends on how the peer is reached.
  void describe(PeerStatus& status) const;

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

  // This node posts nothing until it has read the statuses, which may show that it has forked.
  [[nodiscard]] bool is_speaking() const { return reading(Lane::status).has_been_drained; }

  void take(Lane lane, const Post& post);
  void take_own(const Sender& sender, const Status& status);
  void note_unreadable(const DecodeError& error);
  void review();
  [[nodiscard]] bool can_all_read_level_two() const;
  void post_reads();
  Bookmark bookmark();

  Core& core_;
  Outbox outbox_{core_};
  Directory directory_{core_, outbox_};
  Announcer announcer_{core_, outbox_};
  Publisher publisher_{core_, outbox_};
  RepairSender repairs_{core_, outbox_, directory_};
  Receiver receiver_{core_, outbox_, directory_};
  RepairRequester repair_requester_{core_, outbox_, directory_, receiver_};

  Messenger messenger_{core_, outbox_, directory_};
  PacketFeed packets_{core_.packets, std::nullopt, [this] { return is_speaking(); }};

  std::array<Reading, kStoredLanes.size() + 1> readings_;
  bool has_spoken_ = false;
  bool is_repairs_turn_ = false;
  std::string problem_ = "the hub has not been reached yet";  // Why it is not connected.
  std::string unreadable_;  // The last such error that was logged.

  Bookmark safe_;    // All that was read before it is durable.
  Bookmark unsafe_;  // The same, once the journal is durable up to `unsafe_until_`.
  Position unsafe_until_ = 0;

  Milliseconds next_review_ = 0;
  std::uint64_t reads_place_ = 0;
  Milliseconds next_reads_ = 0;
  std::uint64_t asked_about_ = 0;
  Milliseconds asked_at_ = 0;
  bool is_leaving_ = false;
  bool has_taken_leave_ = false;
};

}  // namespace joinery::replication::hub
