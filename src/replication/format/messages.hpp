#pragma once

// What members say to each other. A link delivers whole messages, in order, until it breaks.

#include "replication/format/entries.hpp"
#include "replication/format/packet.hpp"

#include <set>

namespace joinery::replication {

/// The most names in a roster, and writers in a history. A peer that would add more is refused, so
/// that every list of them can be written.
inline constexpr std::size_t kMaxWriters = wire::kMaxElements / 4;

/// A batch larger than this reaches a peer in a snapshot.
inline constexpr std::size_t kMaxBatch = std::size_t{1} << 30U;
inline constexpr std::size_t kMaxMessage = kMaxBatch + (kMaxBatch / 16);

/// The first message each way. It and `Refusal` begin the same at every level.
struct Hello {
  Level level = Level::one;
  std::string cluster;
  std::string name;
  bool has_logical_clock = false;
  RunId run = 0;
  MemberState state;
  VersionVector applied;
};

/// The last message.
struct Refusal {
  std::string reason;
  bool halts = false;  ///< The receiver is stale or retired, and must stop replicating.
};

/// Answers the `Hello` of a newcomer, which finds its generation in the roster and dials again.
struct Welcome {
  Roster roster;
  std::uint64_t origin = 0;
};

/// What a member holds durably.
struct Ack {
  RunId run = 0;
  std::uint64_t start = 0;   ///< The run's first batch; 0 until that is durable.
  std::uint64_t roster = 0;  ///< The digest of its roster.
  VersionVector durable;

  friend bool operator==(const Ack&, const Ack&) = default;
};

/// What a member says of itself. Others may relay it. It is also a link's heartbeat.
struct Report {
  ReplicaId writer;
  std::uint64_t serial = 0;  ///< Greater in each report of a run.
  std::int64_t time = 0;     ///< By its wall clock: `ack` has all that it wrote before this.
  std::optional<Ack> ack;    ///< Left out if it is as in the last such report on this link.
};

/// The peers to which a member has paused sending batches and snapshots.
struct Pauses {
  bool by_default = false;
  std::set<std::string> exceptions;

  [[nodiscard]] bool applies_to(const std::string& peer) const {
    return by_default != exceptions.contains(peer);
  }
  friend bool operator==(const Pauses&, const Pauses&) = default;
};

/// The writers whose batches the sender does not want on this link.
struct Unwanted {
  std::set<ReplicaId> writers;
};

/// Offers a snapshot, since the sender's journal no longer has what the receiver lacks.
struct Offer {
  std::uint64_t clock = 0;
};

/// Asks for the snapshot that was offered.
struct Acceptance {};

/// Takes back an `Offer`, or gives up a snapshot that has begun.
struct Withdrawal {};

/// A `Batch`, a `Chunk` or a `SnapshotEnd`, just as a journal holds it.
struct Data {
  Rest entry;
};

/// Keys that a member's clients have read, so that all agree on what to evict. It may be relayed,
/// or lost. It is sent only to a program that knows level 2.
struct Reads {
  ReplicaId writer;
  RunId run = 0;
  std::uint64_t serial = 0;
  Rest keys;  ///< A `keyspace::ReadList`.
};

// The rest are for pub/sub. They too go only to a program that knows level 2.

/// Some of the topics that a member's clients subscribe to, each with how many do. It replaces the
/// last for that bucket and run, and may be relayed.
struct InterestBucket {
  ReplicaId writer;
  RunId run = 0;
  std::uint64_t bucket = 0;
  std::uint64_t serial = 0;
  std::map<std::string, std::uint64_t> subscribers;
};

/// Messages that a member's clients have published. It may be relayed, or lost.
struct Bundle {
  ReplicaId writer;
  RunId run = 0;
  std::uint64_t serial = 0;
  std::uint64_t batch = 0;  ///< The writer's last before them.
  std::set<ReplicaId> to;
  Rest messages;  ///< Each is a topic and a payload, as strings.
};

/// This bundle has come from the receiver, and so have those that it sent earlier, or they never
/// will.
struct BundleReceipt {
  RunId run = 0;
  std::uint64_t serial = 0;
};

using Message =
    std::variant<Hello, Refusal, Welcome, Roster, Report, Unwanted, Offer, Acceptance, Withdrawal,
                 Data, Reads, InterestBucket, Bundle, BundleReceipt, Packet>;

/// Throws `DecodeError`.
void validate(const Roster& roster);

std::string message_bytes(const Message& message);

/// Throws `DecodeError`. Of a `Hello` above the top level, it reads only `level`.
Message read_message(std::string_view bytes);

}  // namespace joinery::replication
