#pragma once

#include "keyspace/position.hpp"

#include <list>
#include <string>
#include <utility>
#include <vector>

namespace joinery::server {

using keyspace::Position;

/// A client's replies, each held until all that it could have seen is durable.
class ReplyQueue {
 public:
  /// Where replies are appended.
  std::string& bytes() { return bytes_; }
  [[nodiscard]] std::size_t size() const { return in_parts_ + bytes_.size(); }
  [[nodiscard]] bool is_holding() const { return !held_.empty(); }

  /// What has been appended since the last call is one reply. It may leave once the journal is
  /// durable up to `extent`, which is 0 for one that says nothing of the data.
  void finish_reply(Position extent) {
    const std::size_t size = bytes_.size() - std::exchange(finished_, bytes_.size());
    if (held_.empty() || held_.back().extent != extent) held_.push_back({extent});
    held_.back().size += size;
    ++held_.back().replies;
  }

  void release(Position durable);

  /// Puts this in place of every reply about data that is not durable, and releases them all.
  void fail(Position durable, std::string_view error);

  /// Moves the first of what may leave into an empty string.
  void take(std::string& out);

  /// For when nothing can be sent yet. Much that may leave is kept in parts, so that its memory is
  /// given back as they leave.
  void set_aside();

  /// Takes back the reply that is being appended.
  void drop_unfinished();

 private:
  struct Held {
    Position extent;
    std::size_t size = 0;
    std::size_t replies = 0;
  };

  void take_released(std::string& out);

  std::list<std::string> parts_;
  std::size_t in_parts_ = 0;
  std::string bytes_;
  std::size_t released_ = 0;
  std::size_t finished_ = 0;
  std::vector<Held> held_;
};

}  // namespace joinery::server
