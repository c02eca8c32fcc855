#pragma once

#include "replication/sending/pause_control.hpp"

namespace joinery::replication {

class PacketFeed;

/// Gets packets to the member that they are for: on its own link if there is one, and otherwise on
/// every link, since any peer may be the way there.
class Packets {
 public:
  Packets(const Environment& env, const Ledger& ledger, const Reports& reports,
          PauseControl& pause_control)
      : env_(env), ledger_(ledger), reports_(reports), pause_control_(pause_control) {}

  /// To the member's latest run, if it is known.
  void send(const ReplicaId& to, Packet::Body body);
  void send(const ReplicaId& to, RunId run, Packet::Body body);

  /// It has come from that member, which may only have passed it on.
  void take(Packet packet, const Peer& neighbour);

  /// Those that were for this node.
  std::vector<Packet> take_arrived() { return std::exchange(arrived_, {}); }

  /// How many this node has sent.
  [[nodiscard]] std::uint64_t count() const { return serial_; }

 private:
  friend class PacketFeed;

  void route(Packet packet, const ReplicaId& neighbour);

  const Environment& env_;
  const Ledger& ledger_;
  const Reports& reports_;
  PauseControl& pause_control_;
  std::uint64_t serial_ = 0;
  std::vector<PacketFeed*> feeds_;
  std::vector<Packet> arrived_;
  // By sender and addressee, the run and serial of the last that was passed on.
  std::map<std::pair<ReplicaId, ReplicaId>, std::pair<RunId, std::uint64_t>> relayed_;
};

/// The packets that wait for one link, or for the hub. Past its limit it drops them.
class PacketFeed {
 public:
  /// With no peer, it reaches every member.
  PacketFeed(Packets& packets, std::optional<ReplicaId> peer, std::function<bool()> is_open);
  PacketFeed(const PacketFeed&) = delete;
  PacketFeed& operator=(const PacketFeed&) = delete;
  ~PacketFeed() { std::erase(packets_.feeds_, this); }

  std::optional<Packet> next();

 private:
  friend class Packets;

  void push(Packet packet);

  Packets& packets_;
  std::optional<ReplicaId> peer_;
  std::function<bool()> is_open_;
  std::deque<Packet> waiting_;
  std::size_t bytes_ = 0;
};

/// Asks a member for batches that this node has been waiting for longer than they should take.
class Wanting {
 public:
  void wait(Packets& packets, Milliseconds now, const ReplicaId& from,
            const VersionVector& batches);
  void end() { next_.reset(); }

 private:
  std::optional<Milliseconds> next_;
};

/// About the memory that it takes.
std::size_t size_of(const Segment& segment);

}  // namespace joinery::replication
