#include "replication/tunnels/packets.hpp"

namespace joinery::replication {
namespace {

constexpr std::size_t kMaxWaitingPacketBytes = std::size_t{16} << 20U;
constexpr Milliseconds kTimeBeforeWanting = 100;
constexpr Milliseconds kWantInterval = 500;
constexpr int kHopsForPush = 4;

std::size_t size_of(const Packet& packet) {
  const auto* segment = std::get_if<Segment>(&packet.body);
  return sizeof(packet) + (segment == nullptr ? 0 : size_of(*segment));
}

}  // namespace

std::size_t size_of(const Segment& segment) {
  std::size_t bytes = sizeof(segment) + (segment.needs.size() * sizeof(VersionVector::value_type));
  for (const Frame& frame : segment.frames) bytes += sizeof(frame) + frame.bytes.size();
  return bytes;
}

void Packets::send(const ReplicaId& to, Packet::Body body) {
  if (const Ack* ack = reports_.ack_of(to)) send(to, ack->run, std::move(body));
}

void Packets::send(const ReplicaId& to, RunId run, Packet::Body body) {
  route({ledger_.writer(), ledger_.run(), ++serial_, to, run, std::move(body)}, ledger_.writer());
}

void Packets::take(Packet packet, const Peer& neighbour) {
  if (!ledger_.is_peer(packet.from) || !ledger_.is_peer(neighbour.writer)) return;
  if (const auto* want = std::get_if<Want>(&packet.body))
    pause_control_.push(neighbour.name, want->batches, kHopsForPush * kWantInterval);
  if (packet.to == ledger_.writer()) {
    if (packet.to_run == ledger_.run()) arrived_.push_back(std::move(packet));
    return;
  }
  if (env_.settings().has_hub || !ledger_.is_peer(packet.to)) return;
  auto& [run, serial] = relayed_[{packet.from, packet.to}];
  if (run == packet.run && serial >= packet.serial) return;
  // Two runs' packets could otherwise chase each other round a ring.
  if (run != packet.run && reports_.ack_of(packet.from, run) != nullptr) return;
  run = packet.run;
  serial = packet.serial;
  route(std::move(packet), neighbour.writer);
}

void Packets::route(Packet packet, const ReplicaId& neighbour) {
  for (PacketFeed* feed : feeds_) {
    if (feed->peer_.value_or(packet.to) != packet.to || !feed->is_open_()) continue;
    feed->push(std::move(packet));
    return;
  }
  for (PacketFeed* feed : feeds_) {
    if (feed->peer_ != neighbour && feed->peer_ != packet.from && feed->is_open_())
      feed->push(packet);
  }
}

PacketFeed::PacketFeed(Packets& packets, std::optional<ReplicaId> peer,
                       std::function<bool()> is_open)
    : packets_(packets), peer_(std::move(peer)), is_open_(std::move(is_open)) {
  packets.feeds_.push_back(this);
}

void PacketFeed::push(Packet packet) {
  if (bytes_ > kMaxWaitingPacketBytes) return;
  bytes_ += size_of(packet);
  waiting_.push_back(std::move(packet));
}

std::optional<Packet> PacketFeed::next() {
  if (waiting_.empty()) return std::nullopt;
  Packet first = std::move(waiting_.front());
  waiting_.pop_front();
  bytes_ -= size_of(first);
  return first;
}

void Wanting::wait(Packets& packets, Milliseconds now, const ReplicaId& from,
                   const VersionVector& batches) {
  next_ = next_.value_or(now + kTimeBeforeWanting);
  if (now < *next_) return;
  next_ = now + kWantInterval;
  packets.send(from, Want{batches});
}

}  // namespace joinery::replication
