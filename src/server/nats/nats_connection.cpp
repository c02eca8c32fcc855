#include "server/nats/nats_connection.hpp"

#include "server/nats/nats_failure.hpp"

#include <utility>

namespace joinery::server {
namespace {

// Past this it stops reading, and in the end NATS drops it as a slow consumer.
constexpr std::size_t kMaxQueuedBytes = std::size_t{64} << 20U;

}  // namespace

NatsConnection::NatsConnection(Loop& loop, Settings settings, std::function<void()> wake)
    : settings_(std::move(settings)),
      wake_(std::move(wake)),
      connection_(loop.dial(settings_.address, nullptr)) {
  start();
}

void NatsConnection::start() {
  (*connection_)
      ->start({.opened = [this] { guarded(&NatsConnection::go_on_when_opened); },
               .received = [this] { guarded(&NatsConnection::read); },
               .sent = [this] { flush(); },
               .ended =
                   [this](const std::string& cause) {
                     fail(cause.empty() ? "it closed the connection" : cause);
                     wake_();
                   }});
}

void NatsConnection::guarded(void (NatsConnection::*action)()) {
  try {
    (this->*action)();
    flush();
    receive();
  } catch (const NatsFailure& failure) {
    fail(failure.what());
  }
  wake_();
}

void NatsConnection::fail(std::string cause) {
  failure_ = std::move(cause);
  (*connection_)->close();
}

// TCP has connected, or TLS's handshake is done.
void NatsConnection::go_on_when_opened() {
  if (settings_.tls_mode == TlsMode::first && !has_tls_) {
    begin_handshake();
  } else if (greeting_) {
    log_in();
  } else {
    step_ = Step::greeting;
  }
}

void NatsConnection::read() {
  Inbox& inbox = (*connection_)->inbox;
  std::string_view input = inbox.bytes();
  while (std::optional<nats::Operation> operation = nats::take_operation(input)) {
    take(std::move(*operation));
    if (step_ == Step::handshake) return;  // What else came in the clear went with the old socket.
  }
  inbox.consume(inbox.size() - input.size());
}

void NatsConnection::take(nats::Operation operation) {
  if (auto* greeting = std::get_if<nats::Greeting>(&operation)) {
    if (!greeting_) take_greeting(std::move(*greeting));  // Later ones tell of other servers.
  } else if (!greeting_) {
    throw NatsFailure("it does not greet as NATS does");
  } else if (auto* message = std::get_if<nats::Message>(&operation)) {
    queued_bytes_ += sizeof(nats::Message) + message->subject.size() + message->data.size();
    messages_.push_back(std::move(*message));
  } else if (std::holds_alternative<nats::Ping>(operation)) {
    leaving_ += nats::kPong;
  } else if (step_ == Step::login) {
    step_ = Step::open;
  }
}

void NatsConnection::take_greeting(nats::Greeting greeting) {
  greeting_ = std::move(greeting);
  const bool wants_tls = greeting_->requires_tls || settings_.tls_mode != TlsMode::if_required;
  if (has_tls_ || !wants_tls) {
    log_in();
  } else if (greeting_->requires_tls || greeting_->offers_tls) {
    begin_handshake();
  } else {
    throw NatsFailure("it does not offer TLS");
  }
}

void NatsConnection::begin_handshake() {
  step_ = Step::handshake;
  has_tls_ = true;
  connection_.emplace(Loop::with_tls(*connection_, settings_.tls()));
  start();
}

// The server's `PONG` says that it has accepted all that came before.
void NatsConnection::log_in() {
  step_ = Step::login;
  nats::append_login(leaving_, settings_.identity, *greeting_, has_tls_);
  for (std::size_t number = 0; number < settings_.subjects.size(); ++number)
    nats::append_subscription(leaving_, settings_.subjects[number], number);
  leaving_ += nats::kPing;
}

void NatsConnection::receive() {
  const bool may_read = !failure_ && step_ != Step::dialing && step_ != Step::handshake;
  if (may_read && queued_bytes_ + leaving_.size() < kMaxQueuedBytes) (*connection_)->receive();
}

std::deque<nats::Message> NatsConnection::take_messages() {
  queued_bytes_ = 0;
  receive();
  return std::exchange(messages_, {});
}

void NatsConnection::publish(std::string_view subject, std::string_view reply,
                             std::string_view data) {
  nats::append_publication(leaving_, subject, reply, data);
}

void NatsConnection::flush() {
  if (!failure_ && !leaving_.empty() && (*connection_)->unsent() == 0)
    (*connection_)->send(leaving_);
}

}  // namespace joinery::server
