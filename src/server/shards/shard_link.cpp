#include "server/shards/shard_link.hpp"

#include "sharding/shard_map.hpp"

namespace joinery::server {
namespace {

constexpr Milliseconds kHelloInterval = 250;
constexpr Milliseconds kHelloPatience = 2500;
constexpr std::size_t kMostUnsentToShard = std::size_t{8} << 20U;
constexpr std::size_t kMostAwaitedOfShard = 1'000'000;

}  // namespace

void ShardLink::send(const auto& words) {
  commands::Reply(leaving_, commands::Protocol::resp2, SIZE_MAX).list(words);
  awaited_.push_back(false);
}

void ShardLink::resume(absl::FunctionRef<std::vector<std::string>()> hello) {
  const Milliseconds now = node_.steady_time();
  // If it is this member that has stood still, the answer may be waiting to be read.
  if (now - std::exchange(resumed_at_, now) > kHelloInterval) heard_at_ = now;
  if (is_asking_ && now - heard_at_ > kHelloPatience) fail("it does not answer");
  if (std::exchange(is_broken_, false)) {
    connection_.reset();
    leaving_.clear();
    awaited_.clear();
  }
  if (!is_asking_ && now >= next_hello_) {
    if (!connection_) dial();
    std::vector<std::string> words = hello();
    words.insert(words.begin(), {"CRDT.SHARD", "HELLO"});
    send(words);
    awaited_.back() = is_asking_ = true;
    heard_at_ = now;
    next_hello_ = now + kHelloInterval;
  }
  flush();
}

void ShardLink::dial() {
  connection_.emplace(loop_.dial(Address::parse(address_).value_or(Address()), tls_));
  (*connection_)
      ->start({.opened =
                   [this] {
                     is_open_ = true;
                     (*connection_)->receive();
                     flush();
                   },
               .received = [this] { read_replies(); },
               .sent = [this] { flush(); },
               .ended =
                   [this](const std::string& cause) {
                     fail(cause.empty() ? "it closed the connection" : cause);
                   }});
  const ShardOptions& shard = node_.options().shard;
  const std::string& password = shard.password.empty() ? node_.options().password : shard.password;
  if (!password.empty() || !shard.user.empty())
    send(std::array<std::string, 3>{"AUTH", shard.user.empty() ? "default" : shard.user, password});
}

bool ShardLink::publish(std::string_view channel, std::string_view message) {
  if (!is_open_ || leaving_.size() > kMostUnsentToShard || awaited_.size() > kMostAwaitedOfShard)
    return false;
  send(std::array<std::string_view, 4>{"CRDT.SHARD", "PUBLISH", channel, message});
  return true;
}

void ShardLink::offer(std::string_view map) {
  send(std::array<std::string_view, 3>{"CRDT.SHARD", "INSTALL", map});
}

void ShardLink::flush() {
  if (is_open_ && !leaving_.empty() && (*connection_)->unsent() == 0)
    (*connection_)->send(leaving_);
}

// Each is one line, but for a greeting.
void ShardLink::read_replies() {
  Inbox& inbox = (*connection_)->inbox;
  heard_at_ = node_.steady_time();
  for (std::size_t end = 0; (end = inbox.bytes().find("\r\n")) != std::string_view::npos;) {
    const std::string line(inbox.bytes().substr(0, end));
    const std::size_t size = line.starts_with('$') ? std::strtoull(&line[1], nullptr, 10) : 0;
    if (awaited_.empty() || size > 2 * sharding::ShardMap::kMaxText ||
        line.find_first_of("$+-:") != 0) {
      fail("it is not the client port of a Joinery");
      return;
    }
    if (line.starts_with('-') && !line.starts_with("-BUSY")) {
      fail(line.substr(1, 300));
      return;
    }
    const std::size_t whole = end + 2 + (size == 0 ? 0 : size + 2);
    if (inbox.size() < whole) break;
    if (size > 0) {
      greeting_ = sharding::Greeting::read(std::string(inbox.bytes().substr(end + 2, size)));
      failure_.clear();
      wake_();
    }
    is_asking_ &= !awaited_.front();
    awaited_.pop_front();
    inbox.consume(whole);
  }
  inbox.size() > 2 * sharding::ShardMap::kMaxText ? fail("it is not the client port of a Joinery")
                                                  : (*connection_)->receive();
}

void ShardLink::fail(std::string cause) {
  failure_ = std::move(cause);
  is_open_ = is_asking_ = false;
  is_broken_ = true;
  greeting_.reset();
  if (connection_) (*connection_)->close();
  wake_();
}

}  // namespace joinery::server
