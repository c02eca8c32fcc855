#pragma once

#include "server/net/loop.hpp"

#include <map>

struct redisReader;

namespace joinery::admin {

/// How to reach a server.
struct Target {
  server::Address address{"127.0.0.1", 6379};
  std::string user;
  std::string password;
  bool uses_tls = false;
  server::TlsFiles tls;

  /// Reads `redis[s]://[[user]:password@]host[:port]`. Throws `std::invalid_argument`.
  static Target from_url(std::string_view url);
};

/// A reply in RESP2. An integer is its text.
struct Answer {
  std::optional<std::string> text;
  std::vector<Answer> elements;

  /// Of an array of names and values.
  [[nodiscard]] std::map<std::string, std::string> fields() const;
};

/// Talks to a server, and waits for each reply. Every failure, and an error reply, throws
/// `std::runtime_error` with the server's address.
class RedisClient {
 public:
  explicit RedisClient(const Target& target);

  Answer call(const std::vector<std::string>& words);

  /// The fields of `INFO crdt`.
  std::map<std::string, std::string> info();

 private:
  void wait();
  [[noreturn]] void fail(std::string_view cause) const;

  std::string address_;
  server::Loop loop_;
  server::Connection connection_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
  int silent_seconds_ = 0;
};

}  // namespace joinery::admin
