#include "replication/sending/pause_control.hpp"

namespace joinery::replication {

void PauseControl::pause(const std::optional<std::string>& peer, bool is_paused) {
  if (!peer) {
    pauses_ = {is_paused};
  } else if (is_paused == pauses_.by_default) {
    pauses_.exceptions.erase(*peer);
  } else {
    pauses_.exceptions.insert(*peer);
  }
}

void PauseControl::push(const std::string& peer, const VersionVector& batches,
                        Milliseconds patience) {
  Push& push = pushes_[peer];
  join(push.batches, batches);
  push.until = std::max(push.until, env_.now() + patience);
}

const VersionVector* PauseControl::pushed_to(const std::string& peer) const {
  const auto push = pushes_.find(peer);
  return push == pushes_.end() ? nullptr : &push->second.batches;
}

void PauseControl::review() {
  std::erase_if(pushes_, [&](const auto& push) { return push.second.until < env_.now(); });
  for (const Peer& peer : ledger_.peers()) {
    const VersionVector* batches = pushed_to(peer.name);
    if (batches != nullptr && reports_.is_held_by(peer, *batches)) pushes_.erase(peer.name);
  }
}

}  // namespace joinery::replication
