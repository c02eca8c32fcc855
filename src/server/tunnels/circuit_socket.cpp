#include "server/tunnels/circuit_socket.hpp"

namespace joinery::server {

void CircuitSocket::start(Events events) {
  events_ = std::move(events);
  circuit_->on_news = [this] { shared_from_this()->look(); };
}

void CircuitSocket::receive() {
  if (!std::exchange(is_receiving_, true) && circuit_->has_input()) look_soon();
}

void CircuitSocket::send(std::string& bytes) {
  circuit_->write(bytes);
  bytes.clear();
  last_unsent_ = unsent();
  request_turn_();
}

void CircuitSocket::close() {
  is_closed_ = true;
  circuit_->close();
}

void CircuitSocket::look_soon() {
  loop_.post([self = shared_from_this()] { self->look(); });
}

// Once the caller has given up, nothing more of its may run.
void CircuitSocket::look() {
  if (is_closed_) return;
  if (circuit_->is_closed()) {
    close();
    events_.ended("its tunnel has closed");
    return;
  }
  if (!std::exchange(is_open_, true)) events_.opened();
  if (!is_closed_ && std::exchange(last_unsent_, unsent()) > unsent()) events_.sent();
  if (!is_closed_ && is_receiving_ && circuit_->has_input()) {
    inbox.append(circuit_->take());
    is_receiving_ = false;
    events_.received();
  }
  if (auto text = circuit_->take_interruption(); text && !is_closed_)
    on_interruption(std::move(*text));
}

}  // namespace joinery::server
