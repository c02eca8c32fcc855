#pragma once

#include "server/net/inbox.hpp"

#include <list>

namespace joinery::server {

/// What a client has sent and has not yet been run. Mostly that is just its socket's inbox. What is
/// read far ahead is kept in parts, so that its memory is given back as the requests run.
class RequestQueue {
 public:
  explicit RequestQueue(Inbox& inbox) : inbox_(inbox) {}

  [[nodiscard]] std::size_t size() const { return in_parts_ + inbox_.size(); }

  /// The first bytes. They stay where they are until `extend_front` or `set_aside`.
  [[nodiscard]] std::string_view front() const {
    return (parts_.empty() ? inbox_ : parts_.front()).bytes();
  }

  /// At most all of `front`.
  void consume(std::size_t count) {
    if (!parts_.empty()) in_parts_ -= count;
    (parts_.empty() ? inbox_ : parts_.front()).consume(count);
  }

  /// For when `front` holds no whole request. Returns false if no more bytes have come.
  bool extend_front();

  /// Gives the socket a new inbox, if this one is large. It must not be receiving.
  void set_aside();

  void clear();

 private:
  Inbox& inbox_;
  std::list<Inbox> parts_;
  std::size_t in_parts_ = 0;
};

}  // namespace joinery::server
