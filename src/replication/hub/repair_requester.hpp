#pragma once

#include "replication/hub/receiver.hpp"

namespace joinery::replication::hub {

/// Notices what the hub should have brought and has not, and asks one member for it.
class RepairRequester {
 public:
  RepairRequester(Site& site, Outbox& outbox, const Directory& directory, const Receiver& receiver)
      : site_(site), outbox_(outbox), directory_(directory), receiver_(receiver) {}

  /// Call it only when all that the hub had has been read. Returns whether it was time to look.
  bool review();

  /// It has just reached the hub, and what was asked may have been lost.
  void start_over() {
    patience_ = 0;
    connected_at_ = site_.now;
  }

 private:
  // What one member could send.
  struct Offering {
    const Peer* helper = nullptr;
    VersionVector batches;
  };

  void look();
  [[nodiscard]] std::map<ReplicaId, std::uint64_t> limits(const VersionVector& early) const;
  [[nodiscard]] std::vector<Offering> offerings() const;
  const Offering& choose(const std::vector<Offering>& offerings);

  Site& site_;
  Outbox& outbox_;
  const Directory& directory_;
  const Receiver& receiver_;
  VersionVector missed_;  // At the last look.
  Milliseconds next_look_ = 0;
  std::uint64_t progress_ = 0;
  Milliseconds asked_at_ = 0;
  Milliseconds patience_ = 0;
  std::string absent_helper_;  // The last that was asked, if it was not there.
  Milliseconds connected_at_ = 0;
};

}  // namespace joinery::replication::hub
