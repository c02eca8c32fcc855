#pragma once

#include "server/etcd/http_client.hpp"
#include "server/node.hpp"

namespace joinery::server {

/// Carries the arbiter's requests to etcd, through its JSON gateway. Each title is one key.
class Etcd {
 public:
  /// `wake` is called when a request has ended. Throws `std::invalid_argument` for a bad URL or
  /// file.
  Etcd(Loop& loop, Node& node, std::function<void()> wake);

  /// Call it each turn.
  void resume();

 private:
  using Request = replication::Arbiter::Request;
  using Reader = std::function<void(const std::string& body)>;

  void log_in(const Request& request);
  void send(const Request& request);
  /// The reader may throw `std::exception`, which fails the request.
  void post(const Request& request, std::string_view path, std::string json, Reader read);
  void try_next_server() { servers_.splice(servers_.end(), servers_, servers_.begin()); }

  Node& node_;
  std::function<void()> wake_;
  std::list<HttpClient> servers_;  // The first is the one in use.
  std::string token_;
};

}  // namespace joinery::server
