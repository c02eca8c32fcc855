#include "server/nats/nats_transport.hpp"

#include "server/log.hpp"

namespace joinery::server {

void NatsTransport::dial() {
  if (session_ || node_.storage().failure() ||
      !backoff_.try_now(node_.steady_time(), node_.keyspace().random()))
    return;
  session_.emplace(dialer_, node_, memory_, traffic);
}

void NatsTransport::resume() try {
  if (!session_) {
    node_.replica().hub()->step();
    return;
  }
  session_->resume();
  if (!session_->is_working() || logged_ == "") return;
  logged_ = "";
  backoff_.reset();
  log::info("linked to NATS");
} catch (const NatsFailure& failure) {
  end_session(failure.what());
}

bool NatsTransport::leave() {
  node_.replica().hub()->leave();
  return node_.replica().hub()->has_left();
}

void NatsTransport::end_session(const std::string& cause) {
  session_.reset();
  const std::string problem = "no link to NATS: " + cause;
  node_.replica().hub()->disconnect(problem);
  if (std::exchange(logged_, problem) != problem) log::warn("{}", problem);
}

}  // namespace joinery::server
