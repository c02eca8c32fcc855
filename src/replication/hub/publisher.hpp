#pragma once

#include "replication/hub/outbox.hpp"

namespace joinery::replication::hub {

/// Posts this node's own batches for all, once each is durable.
class Publisher {
 public:
  Publisher(Site& site, Outbox& outbox) : site_(site), outbox_(outbox) {}

  /// Posts some, and returns whether there were any.
  bool step();

  /// The hub has had all up to this that the journal could give.
  [[nodiscard]] std::uint64_t published() const { return published_; }

  /// Only those up to this have reached the hub.
  void go_on_from(std::uint64_t published) { published_ = posted_ = published; }

  /// The hub has lost some. All that any member may lack are posted again, though less and less
  /// often, since a hub that is too small for them would lose them again.
  void start_over() { must_start_over_ = true; }

 private:
  Site& site_;
  Outbox& outbox_;
  std::uint64_t published_ = 0;
  std::uint64_t posted_ = 0;
  bool must_start_over_ = false;
  Milliseconds started_over_at_ = 0;
  Milliseconds restraint_ = 0;
};

}  // namespace joinery::replication::hub
