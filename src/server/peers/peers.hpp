#pragma once

#include "server/backoff.hpp"
#include "server/net/loop.hpp"
#include "server/peers/peer_connection.hpp"

#include <list>

namespace joinery::server {

/// Keeps a direct link to each member that has an address, and takes the links that others dial.
class Peers final : public Transport {
 public:
  /// `request_turn` asks for a call of `resume` soon. Throws `std::invalid_argument` if it cannot
  /// listen.
  Peers(Loop& loop, Node& node, std::function<void()> request_turn);

  void resume() override;
  void dial() override;
  void close_all() override { connections_.clear(); }

 private:
  [[nodiscard]] std::map<std::string, std::string> addresses() const;
  [[nodiscard]] bool is_dialing(const std::string& name) const;
  void accept(Connection connection);
  void dial(const std::string& name, const Address& address);

  Loop& loop_;
  Node& node_;
  std::function<void()> request_turn_;
  Tls tls_;
  std::map<std::string, Backoff> backoffs_;
  std::list<PeerConnection> connections_;
};

}  // namespace joinery::server
