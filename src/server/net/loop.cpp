#include "server/net/loop.hpp"

#include "server/net/asio_socket.hpp"

#include <fmt/core.h>

#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include <list>

namespace joinery::server {
namespace {

using boost::system::error_code;

Connection connection_over(TcpStream stream, const Tls& tls, std::optional<Address> target = {}) {
  if (!tls)
    return Connection(
        std::make_shared<AsioSocket<TcpStream>>(std::move(stream), std::move(target)));
  SSL* session = SSL_new(tls->current.get());
  // A host that serves many names has to be told which is meant.
  if (target && !is_ip_address(target->host))
    SSL_set_tlsext_host_name(session, target->host.c_str());
  return Connection(std::make_shared<AsioSocket<TlsStream>>(TlsStream(std::move(stream), session),
                                                            std::move(target)));
}

struct Listener {
  void accept() {
    acceptor.async_accept(executor, [this](const error_code& error, TcpStream stream) {
      if (error) {
        // Out of descriptors, most likely. Trying again at once would only spin.
        pause.expires_after(std::chrono::milliseconds(100));
        pause.async_wait([this](const error_code&) { accept(); });
        return;
      }
      accepted(connection_over(std::move(stream), tls));
      accept();
    });
  }

  asio::io_context::executor_type executor;
  Tcp::acceptor acceptor;
  asio::steady_timer pause;
  Tls tls;
  std::function<void(Connection)> accepted;
};

struct Ticker {
  void wait() {
    timer.expires_after(period);
    timer.async_wait([this](const error_code&) {
      task();
      wait();
    });
  }

  asio::steady_timer timer;
  std::chrono::milliseconds period;
  std::function<void()> task;
};

struct Hangup {
  Hangup(asio::io_context& context, std::function<void()> to_do)
      : signals(context, SIGHUP), task(std::move(to_do)) {}

  void wait() {
    signals.async_wait([this](const error_code& error, int) {
      if (error) return;
      task();
      wait();
    });
  }

  asio::signal_set signals;
  std::function<void()> task;
};

}  // namespace

struct Loop::State {
  asio::io_context context{BOOST_ASIO_CONCURRENCY_HINT_1};
  std::optional<asio::signal_set> signals;
  std::optional<Hangup> hangup;
  std::list<Listener> listeners;
  std::list<Ticker> tickers;
  bool is_stopped = false;
};

Loop::Loop() : state_(std::make_unique<State>()) {}
Loop::~Loop() = default;

// Asio counts what a task posts only once that task ends. So within `poll` it may think that it has
// run out of work, and stop by itself.
void Loop::run() {
  for (state_->is_stopped = false; !state_->is_stopped; state_->context.run())
    state_->context.restart();
}

void Loop::stop() {
  state_->is_stopped = true;
  state_->context.stop();
}

bool Loop::poll() {
  state_->context.restart();
  return state_->context.poll_one() > 0;
}

void Loop::post(std::function<void()> task) { asio::post(state_->context, std::move(task)); }

void Loop::every(std::chrono::milliseconds period, std::function<void()> task) {
  state_->tickers.push_back({asio::steady_timer(state_->context), period, std::move(task)});
  state_->tickers.back().wait();
}

void Loop::on_termination(std::function<void()> task) {
  state_->signals.emplace(state_->context, SIGTERM, SIGINT)
      .async_wait([task = std::move(task)](const error_code&, int) { task(); });
}

void Loop::on_hangup(std::function<void()> task) {
  state_->hangup.emplace(state_->context, std::move(task)).wait();
}

void Loop::listen(const Address& address, Tls tls, std::function<void(Connection)> accepted) {
  asio::io_context& context = state_->context;
  Tcp::acceptor acceptor(context);
  try {
    const Tcp::endpoint endpoint(
        asio::ip::make_address(address.host == "localhost" ? "127.0.0.1" : address.host),
        address.port);
    acceptor.open(endpoint.protocol());
    acceptor.set_option(Tcp::acceptor::reuse_address(true));
    if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(true));
    acceptor.bind(endpoint);
    acceptor.listen();
  } catch (const boost::system::system_error& error) {
    const bool is_malformed = error.code() == asio::error::invalid_argument;
    throw std::invalid_argument(
        fmt::format("cannot listen on {}: {}", address.text(),
                    is_malformed ? "that is not an IP address" : error.code().message()));
  }
  state_->listeners.push_back({context.get_executor(), std::move(acceptor),
                               asio::steady_timer(context), std::move(tls), std::move(accepted)});
  state_->listeners.back().accept();
}

Connection Loop::dial(const Address& address, const Tls& tls) {
  return connection_over(TcpStream(state_->context), tls, address);
}

Connection Loop::with_tls(const Connection& plain, const Tls& tls) {
  auto& socket = dynamic_cast<AsioSocket<TcpStream>&>(*plain.operator->());
  return connection_over(socket.release(), tls, socket.target());
}

}  // namespace joinery::server
