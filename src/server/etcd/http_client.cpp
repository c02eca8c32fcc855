#include "server/etcd/http_client.hpp"

#include <fmt/core.h>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace joinery::server {
namespace {

namespace http = boost::beast::http;

constexpr std::uint64_t kMaxResponseBody = std::uint64_t{16} << 20U;
constexpr std::size_t kMostIdleLines = 4;

}  // namespace

struct HttpClient::Line {
  explicit Line(Connection its_connection) : connection(std::move(its_connection)) {}

  Connection connection;
  std::string request;  // Until it is open.
  std::optional<http::response_parser<http::string_body>> parser;
  Callback callback;  // Null while it is idle.
  keyspace::Milliseconds posted_at = 0;
};

HttpClient::HttpClient(Loop& loop, Address address, Tls tls)
    : loop_(loop), address_(std::move(address)), tls_(std::move(tls)) {}

HttpClient::~HttpClient() = default;

void HttpClient::post(std::string_view path, const std::string& authorization, std::string json,
                      keyspace::Milliseconds now, Callback callback) {
  auto line = std::ranges::find_if(lines_, [](const Line& each) { return !each.callback; });
  const bool is_open = line != lines_.end();
  if (!is_open) {
    dial();
    line = std::prev(lines_.end());
  }
  line->request = fmt::format(
      "POST {} HTTP/1.1\r\nHost: {}\r\n{}Content-Type: application/json\r\n"
      "Content-Length: {}\r\n\r\n{}",
      path, address_.text(),
      authorization.empty() ? "" : "Authorization: " + authorization + "\r\n", json.size(), json);
  line->parser.emplace().body_limit(kMaxResponseBody);
  line->parser->eager(true);
  line->callback = std::move(callback);
  line->posted_at = now;
  if (is_open) line->connection->send(line->request);
}

void HttpClient::dial() {
  Line& line = lines_.emplace_back(loop_.dial(address_, tls_));
  line.connection->start(
      {.opened =
           [&line] {
             line.connection->send(line.request);
             line.connection->receive();
           },
       .received = [this, &line] { read(line); },
       .sent = [] {},
       .ended =
           [this, &line](const std::string& cause) {
             finish(line, {.body = cause.empty() ? "it closed the connection" : cause}, false);
           }});
}

void HttpClient::read(Line& line) {
  Inbox& inbox = line.connection->inbox;
  boost::system::error_code error;
  while (line.callback && !error && !line.parser->is_done() && inbox.size() > 0)
    inbox.consume(line.parser->put(boost::asio::buffer(inbox.bytes()), error));
  if (!line.callback || (error && error != http::error::need_more)) {
    finish(line, {.body = "its answer is not HTTP; should the URL have https://?"}, false);
    return;
  }
  line.connection->receive();
  if (!line.parser->is_done()) return;
  auto response = line.parser->release();
  finish(
      line, {response.result_int(), std::move(response.body())},
      response.keep_alive() && line.connection->unsent() == 0 && lines_.size() <= kMostIdleLines);
}

void HttpClient::finish(Line& line, Response response, bool keeps_line) {
  const Callback callback = std::exchange(line.callback, nullptr);
  if (!keeps_line) lines_.remove_if([&](const Line& each) { return &each == &line; });
  if (callback) callback(std::move(response));
}

std::optional<keyspace::Milliseconds> HttpClient::waiting_since() const {
  std::optional<keyspace::Milliseconds> since;
  for (const Line& line : lines_) {
    if (line.callback) since = std::min(since.value_or(line.posted_at), line.posted_at);
  }
  return since;
}

void HttpClient::give_up_before(keyspace::Milliseconds time) {
  const auto is_overdue = [&](const Line& line) { return line.callback && line.posted_at < time; };
  for (auto line = std::ranges::find_if(lines_, is_overdue); line != lines_.end();
       line = std::ranges::find_if(lines_, is_overdue))
    finish(*line, {.body = "it has not answered in time"}, false);
}

}  // namespace joinery::server
