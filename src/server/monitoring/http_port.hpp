#pragma once

#include "server/net/loop.hpp"

#include <list>

namespace joinery::server {

/// Answers one request on each connection. It is for a scraper or a probe, and is no web server.
class HttpPort {
 public:
  struct Answer {
    std::string_view status;
    std::string text;
    bool is_html = false;
  };

  /// Throws `std::invalid_argument` if it cannot listen.
  HttpPort(Loop& loop, const std::vector<std::string>& hosts, std::uint16_t port,
           std::function<Answer(std::string_view path)> answer);

 private:
  struct Caller {
    Connection connection;
    bool is_answered = false;
  };

  void accept(Connection connection);
  void read(Caller& caller);

  std::function<Answer(std::string_view path)> answer_;
  std::list<Caller> callers_;
};

}  // namespace joinery::server
