#include "replication/hub/publisher.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kPostBytes = 24'576;
constexpr Milliseconds kShortestBackoff = 5000;
constexpr Milliseconds kLongestBackoff = 3'600'000;

}  // namespace

bool Publisher::is_paused() const {
  return std::ranges::all_of(core_.ledger.peers(), [&](const Peer& peer) {
    return core_.pause_control.is_paused(peer.name);
  });
}

bool Publisher::step() {
  Ledger& ledger = core_.ledger;
  if (const Milliseconds since = core_.env.now() - started_over_at_;
      must_start_over_ && since >= backoff_ && outbox_.is_empty()) {
    backoff_ = since > 4 * backoff_ + kShortestBackoff
                   ? 0
                   : std::clamp(2 * backoff_, kShortestBackoff, kLongestBackoff);
    started_over_at_ = core_.env.now();
    must_start_over_ = false;
    go_on_from(0);
  }
  const std::uint64_t last = number_in(ledger.durable().durable, ledger.writer());
  if (posted_ >= last || is_paused()) return false;

  // Skips what the journal has dropped. A member that lacks some of that will ask for a repair.
  posted_ = std::min(
      last, std::max(posted_, ledger.index().first_of(ledger.writer()).value_or(last + 1) - 1));
  std::vector<Journal::Bytes> entries;
  Batches batches{core_.pause_control.pauses()};
  for (std::size_t bytes = 0; posted_ < last && bytes < kPostBytes; ++posted_) {
    const BatchIndex::Location* location = ledger.index().find(ledger.writer(), posted_ + 1);
    if (location == nullptr) continue;
    Journal::Bytes entry = ledger.try_read(location->position);
    if (entry == nullptr) break;
    bytes += batches.entries.emplace_back(*entries.emplace_back(std::move(entry))).size();
  }
  if (entries.empty() && posted_ < last) return false;  // It waits for the disk.
  outbox_.post(Lane::batches, "", std::move(batches),
               [this, number = posted_] { published_ = number; });
  return true;
}

}  // namespace joinery::replication::hub
