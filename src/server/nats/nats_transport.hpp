#pragma once

#include "server/backoff.hpp"
#include "server/nats/nats_session.hpp"

namespace joinery::server {

/// Keeps a session with NATS going.
class NatsTransport final : public Transport {
 public:
  /// `wake` asks, from any thread, for a call of `resume` soon.
  NatsTransport(Node& node, std::function<void()> wake)
      : node_(node), client_(node.options().nats, node.options().name, std::move(wake)) {}

  void resume() override;
  void dial() override;
  void close_all() override { end_session("this node's disk has failed"); }
  bool leave() override;

 private:
  void end_session(const std::string& cause);

  Node& node_;
  NatsClient client_;
  StreamMemory memory_;
  std::optional<NatsSession> session_;
  Backoff backoff_;
  std::optional<std::string> logged_;  // The last problem, or empty once it works.
};

}  // namespace joinery::server
