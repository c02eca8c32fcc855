#pragma once

#include "replication/tunnels/circuit.hpp"
#include "server/net/loop.hpp"

namespace joinery::server {

/// A circuit that another member has opened, as the connection of a guest.
class CircuitSocket final : public Socket, public std::enable_shared_from_this<CircuitSocket> {
 public:
  /// `request_turn` gets what it has written sent.
  CircuitSocket(Loop& loop, std::string caller, std::shared_ptr<replication::Circuit> circuit,
                std::function<void()> request_turn)
      : loop_(loop),
        caller_(std::move(caller)),
        circuit_(std::move(circuit)),
        request_turn_(std::move(request_turn)) {}

  /// For `CLIENT UNBLOCK` at the caller, with its error or "".
  std::function<void(std::string)> on_interruption;

  void start(Events events) override;
  void receive() override;
  void send(std::string& bytes) override;
  [[nodiscard]] std::size_t unsent() const override { return circuit_->unsent(); }
  void finish_sending() override { close(); }
  void close() override;

  [[nodiscard]] int descriptor() override { return -1; }
  [[nodiscard]] Address remote() const override { return {caller_}; }
  [[nodiscard]] Address local() const override { return {"tunnel"}; }

  /// Gives the events that are due.
  void look();

 private:
  void look_soon();

  Loop& loop_;
  std::string caller_;
  std::shared_ptr<replication::Circuit> circuit_;
  std::function<void()> request_turn_;
  Events events_;
  bool is_open_ = false;
  bool is_receiving_ = false;
  bool is_closed_ = false;
  std::size_t last_unsent_ = 0;
};

}  // namespace joinery::server
