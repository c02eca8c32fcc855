#pragma once

// What one member says to one other, about homes. A packet may be relayed, lost, repeated or
// overtaken.

#include "replication/format/home_records.hpp"

#include <variant>

namespace joinery::replication {

/// Something that happens on a circuit.
struct Frame {
  enum class Kind : std::uint8_t { open, data, credit, interruption, close };

  Kind kind = Kind::data;
  bool is_from_caller = false;  ///< Each end numbers the circuits that it opens.
  std::uint64_t circuit = 0;
  std::uint64_t credit = 0;  ///< So many more bytes may be sent.
  std::string bytes;
};

/// The next frames of a channel. They are sent again until they are delivered.
struct Segment {
  std::uint64_t number = 0;     ///< From 1. With 0 it is only a receipt.
  std::uint64_t delivered = 0;  ///< The last of the receiver's own that has been.
  VersionVector needs;          ///< It is delivered only after these batches.
  std::vector<Frame> frames;
};

/// Asks each member on its way to pass these batches back, paused or not.
struct Want {
  VersionVector batches;
};

/// Asks for a `Holding`, as soon as the receiver holds these durably.
struct Probe {
  VersionVector batches;
  PrefixMap<Stamp> leased;  ///< The sender is alive, and has its lease, as the home of these.
};

struct Holding {
  VersionVector durable;
  PrefixMap<Stamp> standing_by;  ///< The terms whose standby it is, and whose cells it has.
};

struct HandoverRequest {
  Prefix prefix;
  Stamp term;
  std::string standby;
};

/// Why the sender does not serve the prefixes whose home it is. It only tells operators.
struct Troubles {
  PrefixMap<std::string> problems;
};

struct Packet {
  using Body = std::variant<Segment, Want, Probe, Holding, HandoverRequest, Troubles>;

  ReplicaId from;
  RunId run = 0;
  std::uint64_t serial = 0;
  ReplicaId to;
  RunId to_run = 0;
  Body body;
};

}  // namespace joinery::replication
