#pragma once

#include "keyspace/homes/ticket.hpp"
#include "keyspace/position.hpp"

#include <algorithm>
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

  /// The reply that is being appended, and all after it, also wait for this.
  void hold_for(keyspace::Ticket ticket) {
    if (ticket != last_ticket_.lock()) held_.push_back({.ticket = ticket});
    last_ticket_ = ticket;
  }
  [[nodiscard]] bool has_tickets() const {
    return std::ranges::any_of(held_, [](const Held& held) { return held.ticket != nullptr; });
  }

  /// Returns false if a ticket is lost. It then drops the reply that waited for it, and all later.
  bool release(Position durable);

  /// Puts this in place of every reply about data that is not durable, and releases them all.
  void fail(Position durable, std::string_view error);

  /// Moves the first of what may leave into an empty string.
  void take(std::string& out);

  /// For when nothing can be sent yet. Much that may leave is kept in parts, so that its memory is
  /// given back as they leave.
  void set_aside();

  /// Takes back the reply that is being appended.
  void drop_unfinished();
  std::string take_unfinished();
  [[nodiscard]] std::size_t unfinished() const { return bytes_.size() - finished_; }
  void prefix_unfinished(std::string_view head) { bytes_.insert(finished_, head); }

 private:
  struct Held {
    Position extent = 0;
    std::size_t size = 0;
    std::size_t replies = 0;
    keyspace::Ticket ticket;
  };

  void take_released(std::string& out);

  std::list<std::string> parts_;
  std::size_t in_parts_ = 0;
  std::string bytes_;
  std::size_t released_ = 0;
  std::size_t finished_ = 0;
  std::vector<Held> held_;
  bool has_lost_ticket_ = false;
  std::weak_ptr<const keyspace::Clearance> last_ticket_;
};

}  // namespace joinery::server
