#pragma once

#include "server/clients/client.hpp"
#include "server/net/loop.hpp"

#include <map>

namespace joinery::server {

/// Accepts clients, and keeps those that are waiting for something moving.
class Clients {
 public:
  /// `request_turn` asks for a call of `resume` soon. Throws `std::invalid_argument` if it cannot
  /// listen.
  Clients(Loop& loop, Node& node, commands::Host& host, std::function<void()> request_turn);

  void resume();

  /// Applies the limits on time. Call it every second or so.
  void review();

  void fail_held_replies(std::string_view error);

  /// No more requests are run. Their replies so far still leave.
  void end_all();
  [[nodiscard]] bool have_unsent_replies() const;

  std::vector<commands::Session*> sessions();
  void disconnect(std::uint64_t id) { all_.at(id).client->close(); }

  [[nodiscard]] std::size_t waiting() const { return attended_.size(); }
  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] std::uint64_t accepted() const { return last_id_; }
  [[nodiscard]] std::uint64_t rejected() const { return rejected_; }

 private:
  struct Connected {
    std::unique_ptr<Client> client;
    bool is_attended = false;
  };

  void accept(Connection connection);
  void attend(Connected& connected);

  Node& node_;
  commands::Host& host_;
  std::function<void()> request_turn_;
  std::map<std::uint64_t, Connected> all_;
  std::vector<Connected*> attended_;
  std::vector<Connected*> resumed_;
  std::uint64_t last_id_ = 0;
  std::uint64_t rejected_ = 0;
  bool is_ending_ = false;
};

}  // namespace joinery::server
