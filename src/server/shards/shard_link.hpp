#pragma once

#include "server/net/loop.hpp"
#include "server/node.hpp"
#include "sharding/greeting.hpp"

#include <deque>

namespace joinery::server {

/// A connection to the client port of one member of another shard. It asks how that is, several
/// times a second, and dials again whenever it has failed.
class ShardLink {
 public:
  /// `tls` is null for none. `wake` is called when there is news.
  ShardLink(Loop& loop, Node& node, std::string address, Tls tls, std::function<void()> wake)
      : loop_(loop),
        node_(node),
        address_(std::move(address)),
        tls_(std::move(tls)),
        wake_(std::move(wake)) {}

  [[nodiscard]] const std::string& address() const { return address_; }

  /// Call it in each turn. `hello` gives the words after `CRDT.SHARD HELLO`.
  void resume(absl::FunctionRef<std::vector<std::string>()> hello);

  void hurry() { next_hello_ = 0; }

  /// Returns false, and drops it, if the link is down or far behind.
  bool publish(std::string_view channel, std::string_view message);
  void offer(std::string_view map);
  void flush();

  /// The answer that has come since the last call, if any.
  std::optional<sharding::Greeting> take_greeting() {
    return std::exchange(greeting_, std::nullopt);
  }

  /// Why the member cannot be used. Empty once it has answered, and before it has been tried.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  void fail(std::string cause);

 private:
  void dial();
  void send(const auto& words);
  void read_replies();

  Loop& loop_;
  Node& node_;
  std::string address_;
  Tls tls_;
  std::function<void()> wake_;

  std::optional<Connection> connection_;
  bool is_open_ = false;
  bool is_broken_ = false;
  std::string leaving_;
  std::deque<bool> awaited_;  // For each request, whether it is a hello.
  bool is_asking_ = false;
  Milliseconds heard_at_ = 0;
  Milliseconds resumed_at_ = 0;
  Milliseconds next_hello_ = 0;
  std::optional<sharding::Greeting> greeting_;
  std::string failure_;
};

}  // namespace joinery::server
