#pragma once

#include "server/net/socket.hpp"
#include "server/node.hpp"
#include "server/peers/challenge.hpp"
#include "server/peers/frames.hpp"
#include "server/transport.hpp"

namespace joinery::server {

/// Carries one link over a socket, once both ends have passed the challenge.
class PeerConnection {
 public:
  /// `dialed` is the member that this node called; empty if it was called. `request_turn` asks for
  /// a call of `resume` soon.
  PeerConnection(Connection connection, std::string dialed, Node& node, Traffic& traffic,
                 std::function<void()> request_turn);
  PeerConnection(const PeerConnection&) = delete;
  PeerConnection& operator=(const PeerConnection&) = delete;
  ~PeerConnection() { close(""); }

  /// Sends what there is room for, and applies the limits on time.
  void resume();

  /// It was dialed to take the place of a silent link, and is given up if that is heard again.
  void stand_by() { is_standby_ = true; }

  [[nodiscard]] const std::string& dialed() const { return dialed_; }
  [[nodiscard]] bool is_stranger() const { return !challenge_.is_passed(); }
  [[nodiscard]] bool is_silent() const { return link_ != nullptr && link_->is_silent(); }
  [[nodiscard]] bool is_closed() const { return is_closed_; }

 private:
  void read();
  void take(std::string_view message);
  void flush();
  void fill_send_buffer();
  [[nodiscard]] bool is_receptive() const { return link_ == nullptr || link_->is_receptive(); }
  void fail(std::string cause);
  void close(const std::string& cause);
  [[nodiscard]] bool is_over() const {
    return !failure_.empty() || (link_ != nullptr && link_->is_over());
  }

  Connection connection_;
  std::string dialed_;
  Node& node_;
  Traffic& traffic_;
  std::function<void()> request_turn_;

  Challenge challenge_;
  FrameReader frames_;
  replication::Link* link_ = nullptr;
  std::string message_;        // The last that the link gave.
  std::string_view unframed_;  // The part of it that is not yet in `leaving_`.
  std::string leaving_;
  std::string failure_;  // From before there was a link.

  Milliseconds began_at_;
  std::optional<Milliseconds> over_at_;
  bool is_standby_ = false;
  bool is_open_ = false;
  bool has_unread_ = false;  // The inbox is to be read in a later turn, before more is received.
  bool has_finished_ = false;
  bool is_closed_ = false;
};

}  // namespace joinery::server
