#pragma once

#include "replication/hub/posts.hpp"
#include "replication/site.hpp"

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

/// Cuts this node's posts into pieces, and lets only so many await the hub's word that it has them.
class Outbox {
 public:
  explicit Outbox(const Site& site) : site_(site) {}

  /// Drops all that has not been confirmed.
  void restart(std::size_t max_payload);

  /// `when_stored` is called if the hub confirms it all.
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

  const Site& site_;
  std::size_t piece_bytes_ = 0;
  std::uint64_t posts_ = 0;
  std::deque<Queued> stored_;
  std::deque<Queued> live_;
  std::deque<Unconfirmed> unconfirmed_;
  std::size_t window_ = 1;  // It fits the line, or beats would queue behind a slow one's data.
};

}  // namespace joinery::replication::hub
