#pragma once

#include "replication/core.hpp"
#include "replication/hub/posts.hpp"

#include <deque>
#include <functional>

namespace joinery::replication::hub {

/// What the carrier is to publish.
struct Piece {
  Lane lane;
  std::string to;     ///< A member, or all if it is empty.
  std::size_t index;  ///< Among its post's pieces.
  std::string bytes;
};

/// Cuts this node's posts into pieces, and limits how many await the hub's confirmation.
class Outbox {
 public:
  explicit Outbox(const Core& core) : core_(core) {}

  /// Drops all that has not been confirmed.
  void restart(std::size_t max_payload);

  /// `when_stored` is called when the hub has confirmed all its pieces.
  void post(Lane lane, std::string to, Body body, std::function<void()> when_stored = {});

  std::optional<Piece> next_piece();

  /// The hub has the oldest piece of the stored lanes that was not yet confirmed.
  void confirm();

  /// Whether another post would leave at once. Bulky ones are made only then.
  [[nodiscard]] bool has_room() const { return stored_.empty() && unconfirmed_.size() < window_; }
  [[nodiscard]] bool is_empty() const {
    return stored_.empty() && live_.empty() && unconfirmed_.empty();
  }

 private:
  struct Unconfirmed {
    Milliseconds sent_at;
    std::function<void()> when_stored;
  };

  struct Queued {
    Lane lane;
    std::string to;
    std::string bytes;
    std::function<void()> when_stored;
    std::uint64_t number;
    std::size_t pieces_cut = 0;
  };

  Piece cut(std::deque<Queued>& queue);

  const Core& core_;
  std::size_t piece_bytes_ = 0;
  std::uint64_t posts_ = 0;
  std::deque<Queued> stored_;
  std::deque<Queued> live_;
  std::deque<Unconfirmed> unconfirmed_;
  std::size_t window_ = 1;  // Small on a slow line, so that heartbeats do not wait behind data.
};

}  // namespace joinery::replication::hub
