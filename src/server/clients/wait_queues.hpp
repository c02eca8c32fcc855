#pragma once

#include "commands/wait.hpp"

#include <absl/functional/function_ref.h>

#include <map>
#include <set>
#include <tuple>

namespace joinery::server {

/// The clients whose commands wait, in a queue for each thing that they wait for. A queue is in
/// order of rank and then of arrival, and only its head is tried, so the rest cost nothing.
///
/// Clients can make any number of queues for keys, so such a queue is tried only after a signal.
/// The queues for replication are as few as the members allow, and are tried on every turn.
class WaitQueues {
 public:
  using ClientId = std::uint64_t;
  using Milliseconds = keyspace::Milliseconds;

  /// Tries a client's command again, and returns what still stops it. It must not use the queues.
  using Retry = absl::FunctionRef<std::optional<commands::Obstacle>(ClientId, bool is_last)>;

  /// The client must not be here yet. After `deadline` it has its last try.
  void add(ClientId client, commands::Obstacle obstacle, Milliseconds deadline);
  void remove(ClientId client);

  /// The next `serve` tries every queue that has this cause.
  void signal(commands::QueueName::Cause cause);

  /// Tries the heads that are due, until each is stopped where it was, and those out of time.
  void serve(Milliseconds now, Retry retry);

  [[nodiscard]] std::size_t size() const { return waiters_.size(); }

 private:
  struct Waiter {
    commands::Obstacle obstacle;
    std::uint64_t arrival;
    Milliseconds deadline;
  };

  // Rank, arrival and client.
  using Queue = std::set<std::tuple<std::uint64_t, std::uint64_t, ClientId>>;

  void serve_queue(const commands::QueueName& name, Retry retry);
  void join_queue(ClientId client, const Waiter& waiter);
  void leave_queue(ClientId client, const Waiter& waiter);

  std::map<ClientId, Waiter> waiters_;
  std::map<commands::QueueName, Queue> queues_;  // None is empty.
  std::set<commands::QueueName> due_;
  std::set<std::pair<Milliseconds, ClientId>> deadlines_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace joinery::server
