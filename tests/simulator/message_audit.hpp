#pragma once

#include "simulator/machine.hpp"

namespace joinery::simulator {

/// Publishers and subscribers. A message must come at most once, in its member's order, only to a
/// member that it was sent to, and only after the writes that came before it.
class MessageAudit {
 public:
  /// Subscribes to the one topic, or stops; or publishes to the members that are known to want it.
  std::string act(Machine& machine, keyspace::Random& random);

  /// Takes the messages that are due, and returns how many. Throws `Violation`.
  std::size_t deliver(Machine& machine);

  /// Whether the one knows how many subscribers the other has.
  bool knows_interest(Machine& machine, Machine& other);

 private:
  struct Published {
    ReplicaId writer;
    replication::RunId run;
    std::uint64_t batch;
    std::set<ReplicaId> to;
  };

  std::vector<Published> published_;  // A message is its index here.
  std::map<replication::RunId, std::uint64_t> subscribers_;
  std::map<std::pair<replication::RunId, replication::RunId>, std::size_t>
      next_;  // By receiver and sender.
};

}  // namespace joinery::simulator
