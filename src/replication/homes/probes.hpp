#pragma once

#include "replication/core.hpp"

namespace joinery::replication {

/// Lets a home find out at once what another member holds, and a standby that its home lives.
class Probes {
 public:
  explicit Probes(Core& core) : core_(core) {}

  void ask(const ReplicaId& member, Probe probe) { core_.packets.send(member, std::move(probe)); }

  /// Its latest answer. Null if there has been none.
  [[nodiscard]] const Holding* holding_of(const ReplicaId& member) const;

  /// How many have come.
  [[nodiscard]] std::uint64_t answers_from(const ReplicaId& member) const;

  /// For how long the home of this term has not said that it has its lease.
  Milliseconds silence_of(const Prefix& prefix, const Stamp& term);

  void end_silence_of(const Prefix& prefix, const Stamp& term) {
    heard_at_[prefix] = {term, core_.env.listening_time()};
  }

  void take(const Packet& packet, const Probe& probe);
  void take(const Packet& packet, const Holding& holding);

  /// Answers the probes whose batches have become durable.
  void answer();

 private:
  struct Asker {
    RunId run = 0;
    std::deque<VersionVector> awaited;
    Wanting wanting;
  };

  struct Answered {
    RunId run = 0;
    std::uint64_t serial = 0;
    Holding holding;
    std::uint64_t count = 0;
  };

  [[nodiscard]] Holding own_holding() const;

  Core& core_;
  std::map<ReplicaId, Asker> askers_;
  std::map<ReplicaId, Answered> answers_;
  PrefixMap<std::pair<Stamp, Milliseconds>> heard_at_;  // In listening time.
};

}  // namespace joinery::replication
