#pragma once

#include "server/net/socket.hpp"
#include "server/net/tls.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace joinery::server {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using TcpStream = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using TlsStream = asio::ssl::stream<TcpStream>;

template <class Stream>
class AsioSocket final : public Socket, public std::enable_shared_from_this<AsioSocket<Stream>> {
 public:
  /// With a target it is the end that dials, and connects unless it already has.
  AsioSocket(Stream stream, std::optional<Address> target)
      : stream_(std::move(stream)), target_(std::move(target)) {}

  void start(Events events) override {
    events_ = std::move(events);
    if (tcp().is_open()) {
      asio::post(stream_.get_executor(), [next = then([this] { open(); })]() mutable { next({}); });
      return;
    }
    resolver_.emplace(stream_.get_executor())
        .async_resolve(target_->host, std::to_string(target_->port),
                       then([this](const auto& endpoints) {
                         asio::async_connect(tcp(), endpoints,
                                             then([this](const auto& /*endpoint*/) { open(); }));
                       }));
  }

  void receive() override {
    if (std::exchange(is_receiving_, true)) return;
    const std::span<char> room = inbox.room();
    stream_.async_read_some(asio::buffer(room.data(), room.size()), then([this](std::size_t count) {
                              is_receiving_ = false;
                              inbox.fill(count);
                              events_.received();
                            }));
  }

  void send(std::string& bytes) override {
    sending_.swap(bytes);
    send_rest();
  }

  [[nodiscard]] std::size_t unsent() const override { return sending_.size() - sent_; }

  void finish_sending() override {
    if constexpr (kHasTls) {
      stream_.async_shutdown([self = this->shared_from_this()](const ErrorCode&) {});
    } else {
      std::ignore = tcp().shutdown(Tcp::socket::shutdown_send, ignored_);
    }
  }

  void close() override {
    is_closed_ = true;
    std::ignore = tcp().close(ignored_);
  }

  [[nodiscard]] int descriptor() override { return tcp().native_handle(); }
  [[nodiscard]] Address remote() const override {
    return address_of(stream_.lowest_layer().remote_endpoint(ignored_));
  }
  [[nodiscard]] Address local() const override {
    return address_of(stream_.lowest_layer().local_endpoint(ignored_));
  }

  [[nodiscard]] bool is_certified_as([[maybe_unused]] std::string_view name) override {
    if constexpr (kHasTls) return server::is_certified_as(*stream_.native_handle(), name);
    return false;
  }

  [[nodiscard]] const std::optional<Address>& target() const { return target_; }
  Stream release() { return std::move(stream_); }

 private:
  using ErrorCode = boost::system::error_code;
  static constexpr bool kHasTls = std::same_as<Stream, TlsStream>;
  static constexpr std::size_t kKeptCapacity = 524'288;

  // As in Redis, a connection whose other end has vanished ends after twice this long.
  static constexpr int kKeepaliveSeconds = 300;
  static constexpr int kKeepaliveProbes = 3;

  static Address address_of(const Tcp::endpoint& endpoint) {
    return {endpoint.address().to_string(), endpoint.port()};
  }

  auto& tcp() { return stream_.lowest_layer(); }

  // A handler that keeps this alive, and goes on with `next` unless it is closed or has failed.
  auto then(auto next) {
    return [self = this->shared_from_this(), next](const ErrorCode& error, const auto&... results) {
      if (self->is_closed_) return;
      if (error) {
        const bool is_end =
            error == asio::error::eof || error == asio::ssl::error::stream_truncated;
        self->events_.ended(is_end ? "" : self->cause_of(error));
      } else {
        next(results...);
      }
    };
  }

  std::string cause_of(const ErrorCode& error) {
    if constexpr (kHasTls) {
      if (error.category() == asio::error::get_ssl_category())
        return error.message() + tls_failure_detail(*stream_.native_handle(), error.value());
    }
    return error.message();
  }

  void keep_alive() {
    std::ignore = tcp().set_option(Tcp::socket::keep_alive(true), ignored_);
    const auto set = [this](int option, int value) {
      setsockopt(tcp().native_handle(), IPPROTO_TCP, option, &value, sizeof value);
    };
    set(TCP_KEEPIDLE, kKeepaliveSeconds);
    set(TCP_KEEPINTVL, kKeepaliveSeconds / kKeepaliveProbes);
    set(TCP_KEEPCNT, kKeepaliveProbes);
  }

  void open() {
    std::ignore = tcp().set_option(Tcp::no_delay(true), ignored_);
    keep_alive();
    if constexpr (kHasTls) {
      stream_.async_handshake(target_ ? TlsStream::client : TlsStream::server,
                              then([this] { events_.opened(); }));
    } else {
      events_.opened();
    }
  }

  void send_rest() {
    stream_.async_write_some(asio::buffer(sending_) + sent_, then([this](std::size_t count) {
                               sent_ += count;
                               if (unsent() > 0) {
                                 send_rest();
                               } else {
                                 sent_ = 0;
                                 sending_.clear();
                                 if (sending_.capacity() > kKeptCapacity) sending_.shrink_to_fit();
                               }
                               events_.sent();
                             }));
  }

  Stream stream_;
  std::optional<Address> target_;
  std::optional<Tcp::resolver> resolver_;
  Events events_;
  std::string sending_;
  std::size_t sent_ = 0;
  bool is_receiving_ = false;
  bool is_closed_ = false;
  mutable ErrorCode ignored_;
};

}  // namespace joinery::server
