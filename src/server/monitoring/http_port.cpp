#include "server/monitoring/http_port.hpp"

#include <fmt/core.h>

namespace joinery::server {
namespace {

constexpr std::size_t kMaxRequest = 16'384;
constexpr std::size_t kMaxCallers = 32;

}  // namespace

HttpPort::HttpPort(Loop& loop, const std::vector<std::string>& hosts, std::uint16_t port,
                   std::function<Answer(std::string_view path)> answer)
    : answer_(std::move(answer)) {
  for (const std::string& host : hosts) {
    loop.listen({host, port}, nullptr,
                [this](Connection connection) { accept(std::move(connection)); });
  }
}

// The oldest makes room, so that idle connections cannot keep a scraper out.
void HttpPort::accept(Connection connection) {
  if (callers_.size() >= kMaxCallers) callers_.pop_front();
  const auto caller = callers_.insert(callers_.end(), {std::move(connection)});
  caller->connection->start(
      {.opened = [caller] { caller->connection->receive(); },
       .received = [this, caller] { read(*caller); },
       .sent =
           [caller] {
             if (caller->connection->unsent() > 0) return;
             caller->connection->finish_sending();
             caller->connection->receive();
           },
       .ended = [this, caller](const std::string&) { callers_.erase(caller); }});
}

void HttpPort::read(Caller& caller) {
  Inbox& inbox = caller.connection->inbox;
  if (caller.is_answered) inbox.consume(inbox.size());
  const std::string_view request = inbox.bytes();
  const bool is_whole = request.find("\r\n\r\n") != std::string_view::npos;
  if (!is_whole && request.size() < kMaxRequest) {
    caller.connection->receive();
    return;
  }
  const std::string_view method = request.substr(0, request.find(' '));
  const bool is_options = method == "OPTIONS";
  Answer answer{"400 Bad Request", "send a GET, HEAD or OPTIONS of at most 16 KiB\n"};
  if (is_whole && (method == "GET" || method == "HEAD" || is_options)) {
    std::string_view path = request.substr(method.size() + 1);
    path = path.substr(0, path.find_first_of(" ?"));
    // A balancer may probe with OPTIONS, so that has the status of a GET.
    answer = is_options && path == "*" ? Answer{"200 OK", ""} : answer_(path);
    if (is_options) answer.text.clear();
  }
  std::string response = fmt::format(
      "HTTP/1.1 {}\r\nAllow: GET, HEAD, OPTIONS\r\n"
      "Content-Type: {}; charset=utf-8\r\nContent-Length: {}\r\n"
      "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{}",
      answer.status, answer.is_html ? "text/html" : "text/plain; version=0.0.4", answer.text.size(),
      method == "HEAD" ? "" : answer.text);
  caller.is_answered = true;
  caller.connection->send(response);
}

}  // namespace joinery::server
