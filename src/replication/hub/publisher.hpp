#pragma once

#include "replication/hub/outbox.hpp"

namespace joinery::replication::hub {

/// Posts this node's own batches for all, once each is durable.
class Publisher {
 public:
  Publisher(Core& core, Outbox& outbox) : core_(core), outbox_(outbox) {}

  /// Posts some batches, and returns whether there were any.
  bool step();

  /// Sending is paused to every peer, so nothing is posted.
  [[nodiscard]] bool is_paused() const;

  /// The hub has confirmed all the batches up to this that the journal had.
  [[nodiscard]] std::uint64_t published() const { return published_; }

  /// Only the batches up to this have reached the hub.
  void go_on_from(std::uint64_t published) { published_ = posted_ = published; }

  /// The hub has lost some batches. All that any member may lack are posted again, though less and
  /// less often, since a hub that is too small for them would lose them again.
  void start_over() { must_start_over_ = true; }

 private:
  Core& core_;
  Outbox& outbox_;
  std::uint64_t published_ = 0;
  std::uint64_t posted_ = 0;
  bool must_start_over_ = false;
  Milliseconds started_over_at_ = 0;
  Milliseconds backoff_ = 0;
};

}  // namespace joinery::replication::hub
