#pragma once

#include "server/backoff.hpp"
#include "server/nats/nats_session.hpp"

namespace joinery::server {

/// Keeps a session with NATS going.
class NatsTransport final : public Transport {
 public:
  /// `request_turn` asks for a call of `resume` soon.
  NatsTransport(Loop& loop, Node& node, std::function<void()> request_turn)
      : node_(node),
        dialer_(loop, node.certificates(), node.options().nats, node.options().name,
                std::move(request_turn)) {}

  void resume() override;
  void dial() override;
  void close_all() override { end_session("this node's disk has failed"); }
  bool leave() override;

 private:
  void end_session(const std::string& cause);

  Node& node_;
  NatsDialer dialer_;
  StreamMemory memory_;
  std::optional<NatsSession> session_;
  Backoff backoff_;
  std::optional<std::string> logged_;  // The last problem, or empty once it works.
};

}  // namespace joinery::server
