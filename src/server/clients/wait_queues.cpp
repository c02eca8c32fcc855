#include "server/clients/wait_queues.hpp"

#include "keyspace/invariant.hpp"

#include <utility>

namespace joinery::server {
namespace {

using commands::QueueName;

bool needs_signal(const QueueName& name) { return name.cause <= QueueName::Cause::unprepared; }

}  // namespace

void WaitQueues::add(ClientId client, commands::Obstacle obstacle, Milliseconds deadline) {
  const auto [added, is_new] =
      waiters_.try_emplace(client, Waiter{std::move(obstacle), ++arrivals_, deadline});
  invariant(is_new, "a client waits for one command at a time");
  join_queue(client, added->second);
  deadlines_.emplace(deadline, client);
}

void WaitQueues::remove(ClientId client) {
  const auto removed = waiters_.extract(client);
  if (!removed) return;
  leave_queue(client, removed.mapped());
  deadlines_.erase({removed.mapped().deadline, client});
}

void WaitQueues::signal(QueueName::Cause cause) {
  for (auto queue = queues_.lower_bound({cause});
       queue != queues_.end() && queue->first.cause == cause; ++queue)
    due_.insert(queue->first);
}

void WaitQueues::serve(Milliseconds now, Retry retry) {
  for (auto next = due_.begin(); next != due_.end();) {
    const QueueName name = *next;
    if (needs_signal(name)) due_.erase(next);
    serve_queue(name, retry);
    next = due_.upper_bound(name);
  }
  while (!deadlines_.empty() && deadlines_.begin()->first < now) {
    const ClientId client = deadlines_.begin()->second;
    remove(client);
    invariant(!retry(client, /*is_last=*/true), "a command replies when it is out of time");
  }
}

void WaitQueues::serve_queue(const QueueName& name, Retry retry) {
  for (auto queue = queues_.find(name); queue != queues_.end(); queue = queues_.find(name)) {
    const ClientId client = std::get<2>(*queue->second.begin());
    std::optional<commands::Obstacle> obstacle = retry(client, /*is_last=*/false);
    Waiter& waiter = waiters_.at(client);
    if (obstacle == waiter.obstacle) return;
    if (obstacle) {
      leave_queue(client, waiter);
      waiter.obstacle = std::move(*obstacle);
      join_queue(client, waiter);
    } else {
      remove(client);
    }
  }
}

void WaitQueues::join_queue(ClientId client, const Waiter& waiter) {
  const auto& [name, rank] = waiter.obstacle;
  queues_[name].emplace(rank, waiter.arrival, client);
  if (!needs_signal(name)) due_.insert(name);
}

void WaitQueues::leave_queue(ClientId client, const Waiter& waiter) {
  const auto& [name, rank] = waiter.obstacle;
  const auto queue = queues_.find(name);
  queue->second.erase({rank, waiter.arrival, client});
  if (!queue->second.empty()) return;
  queues_.erase(queue);
  due_.erase(name);
}

}  // namespace joinery::server
