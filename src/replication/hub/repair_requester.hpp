#pragma once

#include "replication/hub/receiver.hpp"

namespace joinery::replication::hub {

/// Notices what the hub should have brought and has not, and asks one member for it.
class RepairRequester {
 public:
  RepairRequester(Core& core, Outbox& outbox, const Directory& directory, const Receiver& receiver)
      : core_(core), outbox_(outbox), directory_(directory), receiver_(receiver) {}

  /// Call it only when all that the hub had has been read. Returns whether it was time to look.
  bool review();

  /// This node has just reached the hub, and what was asked may have been lost.
  void start_over() {
    patience_ = 0;
    connected_at_ = core_.env.now();
  }

 private:
  // A member, and the batches that it could send.
  struct Source {
    const Peer* peer = nullptr;
    VersionVector batches;
  };

  void look();
  [[nodiscard]] std::map<ReplicaId, std::uint64_t> limits(const VersionVector& early) const;
  [[nodiscard]] std::vector<Source> sources() const;
  const Source& choose(const std::vector<Source>& sources);

  Core& core_;
  Outbox& outbox_;
  const Directory& directory_;
  const Receiver& receiver_;
  VersionVector missed_;  // At the last look.
  Milliseconds next_look_ = 0;
  std::uint64_t progress_ = 0;
  Milliseconds asked_at_ = 0;
  Milliseconds patience_ = 0;
  std::string absent_source_;  // The last member that was asked, if it was away.
  Milliseconds connected_at_ = 0;
};

}  // namespace joinery::replication::hub
