#include "server/nats/nats_dialer.hpp"

#include "server/nats/nats_failure.hpp"

#include <fmt/core.h>

#include <fstream>

namespace joinery::server {
namespace {

constexpr keyspace::Milliseconds kTimeForStep = 5000;
constexpr int kMostTimeouts = 3;

const char* silence_at(NatsConnection::Step step) {
  using enum NatsConnection::Step;
  if (step == dialing) return "no answer to the attempt to connect";
  if (step == greeting) return "no greeting came";
  return step == handshake ? "the TLS handshake fell silent" : "no answer to the login";
}

}  // namespace

NatsDialer::NatsDialer(Loop& loop, Certificates& certificates, const NatsOptions& options,
                       const std::string& member, std::function<void()> wake)
    : loop_(loop),
      certificates_(certificates),
      options_(options),
      client_name_("joinery " + member),
      wake_(std::move(wake)) {
  if (const std::string& file = options.credentials; !file.empty() && !std::ifstream(file))
    throw std::invalid_argument(file + ": cannot be read");
  std::optional<NatsUrl::Login> first_login;
  for (const std::string& url : options.urls) {
    Host& server = servers_.emplace_back(Host{
        NatsUrl::parse(url), options.uses_tls() ? TlsMode::after_greeting : TlsMode::if_required});
    if (!first_login) first_login = server.url.login;
    if (options.uses_tls()) tls_of(server);
  }
  for (Host& server : servers_) {
    if (!server.url.login) server.url.login = first_login;
  }
}

// Reading the system's authorities takes long, so it is not done for a server with no TLS.
const Tls& NatsDialer::tls_of(Host& server) const {
  if (!server.tls) {
    server.tls = certificates_.for_dialing("nats-tls", options_.tls, server.url.address.host,
                                           !options_.tls.authority.empty());
  }
  return server.tls;
}

void NatsDialer::begin(std::vector<std::string> subjects, keyspace::Random& random) {
  subjects_ = std::move(subjects);
  connection_.reset();
  attempts_.clear();
  for (Host& server : servers_) attempts_.push_back({&server, server.tls_mode});
  std::shuffle(attempts_.begin(), attempts_.end(), random);
}

std::unique_ptr<NatsConnection> NatsDialer::resume(keyspace::Milliseconds now) {
  if (connection_) {
    const auto [server, tls_mode] = attempts_.back();
    if (connection_->step() == Step::open) {
      server->tls_mode = tls_mode;
      server->timeouts = 0;
      return std::move(connection_);
    }
    if (const std::optional<std::string> cause = failure_at(now)) give_up_attempt(*cause);
  }
  if (attempts_.empty()) throw NatsFailure(problems());
  if (!connection_) {
    dial(attempts_.back());
    step_began_at_ = now;
  }
  return nullptr;
}

void NatsDialer::dial(const Attempt& attempt) {
  Host& server = *attempt.server;
  step_ = Step::dialing;
  connection_ = std::make_unique<NatsConnection>(
      loop_,
      NatsConnection::Settings{server.url.address,
                               {client_name_, server.url.login, options_.credentials},
                               attempt.tls_mode,
                               [this, &server] { return tls_of(server); },
                               subjects_},
      wake_);
}

std::optional<std::string> NatsDialer::failure_at(keyspace::Milliseconds now) {
  if (std::exchange(step_, connection_->step()) != connection_->step()) step_began_at_ = now;
  if (connection_->failure()) return connection_->failure();
  int& timeouts = attempts_.back().server->timeouts;
  if (now - step_began_at_ <= kTimeForStep * (1 + timeouts)) return std::nullopt;
  timeouts = std::min(timeouts + 1, kMostTimeouts);
  return silence_at(step_);
}

// A server that wants the handshake first says nothing until then, and one that does not answers
// it with a greeting. So if one that was reached has not greeted, the other order is tried at once.
void NatsDialer::give_up_attempt(const std::string& cause) {
  const auto [server, tls_mode] = attempts_.back();
  attempts_.pop_back();
  const bool is_greeted = connection_->has_been_greeted();
  const bool is_order_in_doubt = !is_greeted && step_ != Step::dialing;
  const bool is_second_try = tls_mode != server->tls_mode;
  connection_.reset();

  // Of two tries with no greeting, the one that began a handshake tells more.
  if (!is_second_try || is_greeted || tls_mode == TlsMode::first) server->problem = cause;
  if (is_greeted) server->tls_mode = tls_mode;
  if (!is_order_in_doubt || is_second_try) return;
  if (tls_mode == TlsMode::if_required) {
    server->problem += "; if it expects TLS first, the URL begins tls://";
  } else {
    attempts_.push_back(
        {server, tls_mode == TlsMode::first ? TlsMode::after_greeting : TlsMode::first});
  }
}

std::string NatsDialer::problems() const {
  std::string text;
  for (const Host& server : servers_) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", server.url.address.text(),
                        server.problem);
  }
  return text;
}

}  // namespace joinery::server
