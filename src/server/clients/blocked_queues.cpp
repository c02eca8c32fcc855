#include "server/clients/blocked_queues.hpp"

namespace joinery::server {

void BlockedQueues::add(ClientId client, keyspace::Db db, const commands::Block& block,
                        Milliseconds deadline) {
  Blocked& blocked = clients_[client];
  blocked.deadline = deadline;
  deadlines_.emplace(deadline, client);
  ++arrivals_;
  for (std::size_t index = 0; index < block.awaited.size(); ++index) {
    const auto& [key, need] = block.awaited[index];
    const Token token = keyspace_.token_of(db, key);
    keyspace_.awaited().add(token);
    const auto queue = queues_.try_emplace({token, db, key, need}).first;
    blocked.places.emplace_back(
        queue, queue->second.insert(queue->second.end(), {arrivals_, client, index}));
  }
}

void BlockedQueues::remove(ClientId client) {
  const auto removed = clients_.extract(client);
  if (!removed) return;
  deadlines_.erase({removed.mapped().deadline, client});
  for (const auto& [queue, place] : removed.mapped().places) {
    queue->second.erase(place);
    if (!queue->second.empty()) continue;
    const Token token = std::get<Token>(queue->first);
    queues_.erase(queue);
    if (const auto other = first_queue_of(token);
        other == queues_.end() || std::get<Token>(other->first) != token)
      keyspace_.awaited().remove(token);
  }
}

// Serving a client may change another key, as `BLMOVE` does.
void BlockedQueues::serve(Serve serve) {
  keyspace::AwaitedKeys& awaited = keyspace_.awaited();
  std::vector<Token> held;
  while (awaited.have_changed()) {
    for (const Token key : awaited.take_changed()) {
      if (!serve_key(key, serve)) held.push_back(key);
    }
  }
  for (const Token key : held) awaited.touch(key);
}

// Returns false if it is held.
bool BlockedQueues::serve_key(Token key, Serve serve) {
  std::map<std::uint64_t, std::vector<QueueName>> heads;  // By arrival.
  for (auto queue = first_queue_of(key);
       queue != queues_.end() && std::get<Token>(queue->first) == key; ++queue) {
    if (keyspace_.is_held(std::get<keyspace::Db>(queue->first), std::get<2>(queue->first)))
      return false;
    heads[queue->second.front().arrival].push_back(queue->first);
  }
  while (!heads.empty()) {
    const auto first = heads.extract(heads.begin());
    for (const QueueName& name : first.mapped()) {
      auto queue = queues_.find(name);
      if (queue != queues_.end() && queue->second.front().arrival == first.key()) {
        const Place head = queue->second.front();
        if (!serve(head.client, head.index)) continue;
        remove(head.client);
        queue = queues_.find(name);
      }
      if (queue != queues_.end()) heads[queue->second.front().arrival].push_back(name);
    }
  }
  return true;
}

std::optional<BlockedQueues::ClientId> BlockedQueues::overdue(Milliseconds now) const {
  if (deadlines_.empty() || deadlines_.begin()->first >= now) return std::nullopt;
  return deadlines_.begin()->second;
}

}  // namespace joinery::server
