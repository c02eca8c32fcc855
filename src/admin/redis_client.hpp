#pragma once

#include "server/net/loop.hpp"

#include <absl/types/span.h>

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
  bool has_lone_word = false;  ///< As in `redis://word@host`, which redis-cli takes for a password.
  std::string pinned_certificate;  ///< If given, the server has to show just this one.

  /// Reads `redis[s]://[[user]:password@]host[:port]`, or the same with `valkey[s]://`. Throws
  /// `std::invalid_argument`.
  static Target from_url(std::string_view url);

  /// Takes the place of the URL's password. A lone word there is then the user's name.
  void use_password(std::string secret);
};

/// A reply in RESP2. An integer is its text.
struct Answer {
  struct Page {
    std::string cursor;
    std::vector<std::string> words;
  };

  std::optional<std::string> text;
  std::vector<Answer> elements;
  std::optional<std::string> error;

  /// 0 if it is not an integer.
  [[nodiscard]] std::int64_t number() const;

  /// The first word of an error, such as "WRONGTYPE". Empty if it is no error.
  [[nodiscard]] std::string error_code() const {
    return error ? error->substr(0, error->find(' ')) : "";
  }

  /// Of an array of names and values.
  [[nodiscard]] std::map<std::string, std::string> fields() const;

  /// Of a reply to `SCAN` or the like.
  Page take_page();
};

/// An error reply that was not expected.
class Refused : public std::runtime_error {
 public:
  Refused(const std::string& text, std::string its_code)
      : std::runtime_error(text), code(std::move(its_code)) {}

  std::string code;
};

/// Talks to a server, and blocks. Every failure throws `std::runtime_error` with its address.
class RedisClient {
 public:
  using Words = absl::Span<const std::string_view>;

  explicit RedisClient(const Target& target);

  [[nodiscard]] const std::string& address() const { return address_; }

  // A pipeline. What is sent leaves by the next `flush` or `receive`.
  void send(Words words);
  void send_encoded(std::string_view requests, std::size_t count) {
    leaving_ += requests;
    awaited_ += count;
  }
  void flush();
  Answer receive();
  [[nodiscard]] std::size_t awaited() const { return awaited_; }

  /// From now on, a failure for an error with this code, such as "NOPERM", also gives the advice.
  void explain(const std::string& code, std::string advice) { advice_[code] = std::move(advice); }

  /// For an error reply, it throws `Refused`.
  Answer checked(Answer answer) const;  // NOLINT(*-nodiscard): the check may be all that is wanted

  // One command, when no reply is awaited.
  Answer attempt(Words words);
  Answer call(Words words) { return checked(attempt(words)); }

  // For a replica's connection, on which the server sends what it likes and answers nothing.

  /// After this, only these three may be used.
  void tell(Words words);
  /// Returns the bytes that have come. If there are none, it waits a second, or until `wake`.
  std::string take_bytes();
  /// Any thread may call this.
  void wake();

  /// The fields of `INFO`.
  std::map<std::string, std::string> info(std::string_view section = "");

  /// The same, of a server that has to be a Joinery.
  std::map<std::string, std::string> member_info();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void wait();

  std::string address_;
  std::map<std::string, std::string> advice_;
  server::Loop loop_;
  server::Connection connection_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
  std::string leaving_;
  std::optional<std::string> unparsed_;  // Once it is a replica's.
  std::size_t awaited_ = 0;
  int silent_seconds_ = 0;
  bool has_answered_ = false;
};

}  // namespace joinery::admin
