#pragma once

#include "commands/wait.hpp"
#include "keyspace/keyspace.hpp"

#include <list>

namespace joinery::server {

/// The clients that are blocked on keys, in order of arrival. Only a change to a key makes its
/// queues be looked at, and then only their heads, so the rest cost nothing.
class BlockedQueues {
 public:
  using ClientId = std::uint64_t;
  using Milliseconds = keyspace::Milliseconds;

  /// Tries to serve a client from its key with that index, and returns whether it is no longer
  /// blocked. It must not use the queues.
  using Serve = absl::FunctionRef<bool(ClientId, std::size_t index)>;

  explicit BlockedQueues(keyspace::Keyspace& keyspace) : keyspace_(keyspace) {}

  [[nodiscard]] std::size_t size() const { return clients_.size(); }
  [[nodiscard]] bool contains(ClientId client) const { return clients_.contains(client); }

  void add(ClientId client, keyspace::Db db, const commands::Block& block, Milliseconds deadline);
  void remove(ClientId client);

  /// Goes through the keys that have changed. One that is held is left for a later call.
  void serve(Serve serve);

  /// The client whose deadline is the earliest, if that has passed.
  [[nodiscard]] std::optional<ClientId> overdue(Milliseconds now) const;

 private:
  using Token = keyspace::AwaitedKeys::Token;
  using QueueName =
      std::tuple<Token, keyspace::Db, std::string, std::string>;  // With the key and the need.

  struct Place {
    std::uint64_t arrival;
    ClientId client;
    std::size_t index;
  };

  using Queues = std::map<QueueName, std::list<Place>>;

  struct Blocked {
    std::vector<std::pair<Queues::iterator, std::list<Place>::iterator>> places;
    Milliseconds deadline = 0;
  };

  Queues::iterator first_queue_of(Token key) { return queues_.lower_bound({key, 0, "", ""}); }
  bool serve_key(Token key, Serve serve);

  keyspace::Keyspace& keyspace_;
  Queues queues_;  // None is empty.
  std::map<ClientId, Blocked> clients_;
  std::set<std::pair<Milliseconds, ClientId>> deadlines_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace joinery::server
