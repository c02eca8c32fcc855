#pragma once

#include "replication/ledger/ledger.hpp"

namespace joinery::replication::hub {

/// How often a member posts about itself. Every member receives those posts, so the pace slows as
/// members are added, and what each receives stays about the same.
struct Pace {
  explicit Pace(const Ledger& ledger)
      : members(std::max<Milliseconds>(std::ssize(ledger.peers()) + 1, 3)) {}

  Milliseconds members;
  Milliseconds beat = 1000 * members / 3;          ///< Between heartbeats.
  Milliseconds news = 20 * members * members / 9;  ///< Before a changed status is posted.
  Milliseconds reminder = 60 * beat;               ///< Before an unchanged one is posted again.
  Milliseconds absence = (3 * beat) + 2000;        ///< A member that is silent this long is away.
};

}  // namespace joinery::replication::hub
