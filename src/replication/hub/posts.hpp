#pragma once

#include "keyspace/cell.hpp"
#include "replication/format/messages.hpp"

namespace joinery::replication::hub {

// What members say to each other through a hub. Any post may be lost or come twice, or long after
// it was sent.

using keyspace::Milliseconds;

/// The ways through the hub. It stores the posts of the first three, in one sequence.
enum class Lane : std::uint8_t {
  status,   ///< To all. A new reader gets only each member's last.
  batches,  ///< To all.
  mail,     ///< To one.
  live,     ///< To one or to all, if they are present.
};
inline constexpr std::array kStoredLanes{Lane::status, Lane::batches, Lane::mail};

struct Sender {
  Level level = Level::one;
  std::string name;
  std::uint64_t generation = 0;
  RunId run = 0;
  std::uint64_t origin = 0;
  bool has_logical_clock = false;

  [[nodiscard]] Peer peer() const { return {name, writer_for(name, generation)}; }
};

/// Where a member resumes when it starts again.
struct Bookmark {
  std::uint64_t batches = 0;    ///< The last place that it has read, in the hub's sequence.
  std::uint64_t mail = 0;       ///< The same, for its mail.
  std::uint64_t published = 0;  ///< The hub has stored its own batches up to this.
};

/// All that others need to know of a member, which may be gone by the time that they read it.
struct Status {
  MemberState state;
  std::uint64_t serial = 0;  ///< As in `Report`.
  std::int64_t time = 0;     ///< As in `Report`.
  Ack ack;
  Bookmark bookmark;
  Pauses pauses;
};

/// The sender is present.
struct Heartbeat {
  std::int64_t wall_time = 0;
  std::uint64_t status = 0;  ///< The serial of its last stored `Status`.
  std::uint64_t serial = 0;  ///< If not 0, that status's `ack` still holds at `time`.
  std::int64_t time = 0;
  bool has_arrived = false;  ///< It wants to know who else is present.
  bool is_leaving = false;
};

/// Asks for a `Status` as soon as the receiver holds these durably.
struct StatusRequest {
  VersionVector batches;
};

/// Some of the sender's own batches, in order, as a journal holds them.
struct Batches {
  Pauses pauses;  ///< The members to whom it has paused sending ignore this post.
  std::vector<std::string_view> entries;
};

/// Asks one member for what the hub has not brought. It replaces any earlier one.
struct RepairRequest {
  bool is_joining = false;
  VersionVector held;
  std::set<ReplicaId> writers;
};

/// The answer to a `RepairRequest` is a repair. Each part is a link's `Data` or `Withdrawal`.
struct RepairPart {
  std::uint64_t generation = 0;  ///< Of the member that it is for.
  std::uint64_t repair = 0;
  std::uint64_t index = 0;
  bool wants_receipt = false;
  Rest message;
};

/// Answers a part that wants it, and lets the sender go on.
struct RepairReceipt {
  std::uint64_t repair = 0;
  std::uint64_t index = 0;
};

/// For one run of the receiver.
struct RefusalPost {
  RunId run = 0;
  Refusal refusal;
};

/// Lets the others see whether they have missed one of the sender's `InterestBucket`s.
struct InterestSum {
  std::uint64_t serials = 0;  ///< Of its buckets, added up.
};

/// Asks for all of the receiver's buckets.
struct InterestRequest {};

using Body = std::variant<Status, Heartbeat, StatusRequest, Batches, RepairRequest, RepairPart,
                          RepairReceipt, RefusalPost, Reads, InterestBucket, InterestSum,
                          InterestRequest, Bundle, BundleReceipt, Packet>;

struct Post {
  Sender sender;
  Body body;
};

std::string post_bytes(const Post& post);

/// It borrows from the bytes. Throws `DecodeError`.
Post read_post(std::string_view bytes);

}  // namespace joinery::replication::hub
