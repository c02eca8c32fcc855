#pragma once

#include "keyspace/deadline.hpp"
#include "server/net/loop.hpp"

#include <list>

namespace joinery::server {

/// Posts JSON to one server, over connections that it keeps open. Each has one request at a time.
class HttpClient {
 public:
  struct Response {
    unsigned status = 0;  ///< With 0 there was none, and the body says why.
    std::string body;
  };

  using Callback = std::function<void(Response)>;

  HttpClient(Loop& loop, Address address, Tls tls);
  ~HttpClient();

  [[nodiscard]] const Address& address() const { return address_; }

  /// The callback comes later, from the loop or from `give_up_before`.
  void post(std::string_view path, const std::string& authorization, std::string json,
            keyspace::Milliseconds now, Callback callback);

  /// When the oldest request that has no response yet was posted.
  [[nodiscard]] std::optional<keyspace::Milliseconds> waiting_since() const;
  /// Fails the requests that were posted before this time.
  void give_up_before(keyspace::Milliseconds time);

 private:
  struct Line;

  void dial();
  void read(Line& line);
  void finish(Line& line, Response response, bool keeps_line);

  Loop& loop_;
  Address address_;
  Tls tls_;
  std::list<Line> lines_;
};

}  // namespace joinery::server
