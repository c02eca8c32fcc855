#include "server/nats/stream_plan.hpp"

#include "server/nats/nats_failure.hpp"

namespace joinery::server {

// A cluster checks an account's limit before it drops old messages. So a full stream that is just
// as large as that limit, which tends to be a round number too, would refuse new messages.
std::int64_t StreamPlan::max_bytes() const {
  return may_be_clustered_ ? size_ - (size_ / 16) : size_;
}

void StreamPlan::give_way_to(Obstacle obstacle, bool has_waited) {
  if (obstacle == Obstacle::subjects_taken)
    throw NatsFailure("another stream has this cluster's subjects; change it, or change --cluster");
  if (obstacle == Obstacle::no_room && size_ > kSmallest) {
    size_ /= 2;
    return;
  }
  if (replicas_ == 1) {
    if (obstacle == Obstacle::no_room)
      throw NatsFailure("JetStream has no room for a stream of 4 MiB");
    throw NatsFailure(obstacle == Obstacle::no_tier
                          ? "the account may have no stream of 3 replicas or of 1; make it yourself"
                          : "NATS has no server that can take the stream");
  }
  if (obstacle == Obstacle::too_few_servers && !has_waited)
    throw NatsFailure("NATS has fewer than three servers for the stream");
  replicas_ = 1;
  size_ = kLargest;
  may_be_clustered_ = obstacle != Obstacle::not_clustered;
}

}  // namespace joinery::server
