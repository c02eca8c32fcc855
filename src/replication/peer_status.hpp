#pragma once

#include "replication/membership/roster.hpp"
#include "replication/settings.hpp"

#include <optional>

namespace joinery::replication {

/// How another member is doing, as far as this node knows.
struct PeerStatus {
  Peer peer;
  std::string_view link = "down";  ///< Or "up", or "relayed": heard through another member.
  bool is_paused = false;
  bool is_in_snapshot = false;
  std::uint64_t lag_batches = 0;   ///< What it lacks of what this node holds.
  Milliseconds lag = 0;            ///< The age of the oldest of those.
  std::uint64_t lead_batches = 0;  ///< What this node lacks of what it holds.
  std::optional<Milliseconds> silence;
  Milliseconds clock_skew = 0;  ///< How far its wall clock is ahead; 0 unless it is heard.
  bool holds_up_forgetting = false;
  bool is_never_heard = false;  ///< By any member, as far as is known. Its name may be a mistake.
  std::string problem;

  [[nodiscard]] bool is_heard() const { return link != "down"; }
};

}  // namespace joinery::replication
