#pragma once

#include <cstdint>

namespace joinery::server {

/// Bytes to and from other members, without what TLS and TCP add.
struct Traffic {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

/// Carries a node's replication: over direct links, or through NATS.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Call it at the end of each turn. It takes in what has come, and sends what there is room for.
  virtual void resume() = 0;

  /// Connects wherever that is due. Call it every few dozen milliseconds.
  virtual void dial() = 0;

  /// Lets go of the node's replica.
  virtual void close_all() = 0;

  /// The node is stopping. Returns whether all that was worth waiting for has been sent.
  virtual bool leave() { return true; }

  Traffic traffic;
};

}  // namespace joinery::server
