#pragma once

#include "replication/tunnels/circuit.hpp"
#include "replication/tunnels/packets.hpp"

namespace joinery::replication {

/// What the owners of circuits have yet to be told.
struct CircuitNews {
  std::vector<std::pair<std::string, std::shared_ptr<Circuit>>> accepted;  ///< With who calls.
  std::vector<std::shared_ptr<Circuit>> changed;
};

/// All the circuits between this run and one run of another member. It delivers their frames once,
/// in order, over packets that may be lost.
class Channel {
 public:
  Channel(const Environment& env, const Ledger& ledger, Packets& packets, CircuitNews& news,
          ReplicaId peer, RunId run)
      : env_(env),
        ledger_(ledger),
        packets_(packets),
        news_(news),
        peer_(std::move(peer)),
        run_(run) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { break_circuits(); }

  std::shared_ptr<Circuit> open() { return add({true, ++last_circuit_}); }

  void take(Segment segment);

  /// Delivers the segments whose batches have come.
  void deliver();
  /// Sends what has been written, and any receipt that is due.
  void flush();
  /// Applies the limits on time.
  void review();

  /// What it has sent has not been delivered for a while.
  [[nodiscard]] bool is_stalled() const;

  /// What its circuits have written may or may not have been delivered, and will not be later.
  void break_circuits();

 private:
  using Key = std::pair<bool, std::uint64_t>;  // Whether this end is the caller, and the number.

  std::shared_ptr<Circuit> add(Key key);
  void take_receipt(std::uint64_t delivered);
  void deliver(Frame frame);
  bool drain(Key key, Circuit& circuit, Segment& segment);
  void queue(Segment segment);
  void transmit(Segment segment);

  const Environment& env_;
  const Ledger& ledger_;
  Packets& packets_;
  CircuitNews& news_;
  ReplicaId peer_;
  RunId run_;

  std::map<Key, std::shared_ptr<Circuit>> circuits_;
  std::set<Key> changed_;
  std::uint64_t last_circuit_ = 0;

  // Times are listening times.
  std::deque<Segment> undelivered_;
  std::size_t undelivered_bytes_ = 0;
  std::uint64_t last_sent_ = 0;
  Milliseconds progressed_at_ = 0;
  Milliseconds resend_at_ = 0;
  bool is_broken_ = false;

  std::deque<Segment> waiting_;
  std::uint64_t delivered_ = 0;
  Milliseconds waiting_since_ = 0;
  Wanting wanting_;
  std::optional<Milliseconds> receipt_at_;
};

}  // namespace joinery::replication
