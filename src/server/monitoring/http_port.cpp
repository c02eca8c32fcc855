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
  const bool is_head = request.starts_with("HEAD ");
  const std::string_view target = request.substr(is_head ? 5 : 4);
  const Answer answer = is_whole && (is_head || request.starts_with("GET "))
                            ? answer_(target.substr(0, target.find_first_of(" ?")))
                            : Answer{"400 Bad Request", "send a GET of at most 16 KiB\n"};
  std::string response = fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: "
      "{}\r\n"
      "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n{}",
      answer.status, answer.text.size(), is_head ? "" : answer.text);
  caller.is_answered = true;
  caller.connection->send(response);
}

}  // namespace joinery::server
