#pragma once

#include "replication/site.hpp"

namespace joinery::replication::hub {

/// How often a member speaks. All hear it, so it slows down as members are added, and what each
/// receives stays about level.
struct Pace {
  explicit Pace(const Site& site)
      : members(std::max<Milliseconds>(std::ssize(site.ledger.peers()) + 1, 3)) {}

  Milliseconds members;
  Milliseconds beat = 1000 * members / 3;
  Milliseconds news = 20 * members * members / 9;  ///< A status itself grows with the members.
  Milliseconds reminder = 60 * beat;               ///< For a status that has not changed.
  Milliseconds absence = (3 * beat) + 2000;
};

}  // namespace joinery::replication::hub
