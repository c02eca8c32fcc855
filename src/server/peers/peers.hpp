#pragma once

#include "server/net/loop.hpp"
#include "server/peers/peer_connection.hpp"

#include <list>

namespace joinery::server {

/// Keeps a direct link to each member that has an address, and takes the links that others dial.
class Peers {
 public:
  /// `request_turn` asks for a call of `resume` soon. Throws `std::invalid_argument` if it cannot
  /// listen.
  Peers(Loop& loop, Node& node, std::function<void()> request_turn);

  void resume();

  /// Dials those that are due. Call it every few dozen milliseconds.
  void dial();

  void close_all() { connections_.clear(); }

  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  struct Backoff {
    Milliseconds next_try = 0;
    Milliseconds interval = 0;
  };

  [[nodiscard]] std::map<std::string, std::string> addresses() const;
  void accept(Connection connection);
  void dial(const std::string& name, const Address& address);

  Loop& loop_;
  Node& node_;
  std::function<void()> request_turn_;
  Tls tls_;
  Traffic traffic_;
  std::map<std::string, Backoff> backoffs_;
  std::list<PeerConnection> connections_;
};

/// Why a link to or from this host may not be made, with these options.
std::optional<std::string> exposure(const Options& options, const std::string& host);

}  // namespace joinery::server
