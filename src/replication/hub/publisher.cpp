#include "replication/hub/publisher.hpp"

namespace joinery::replication::hub {
namespace {

constexpr std::size_t kPostBytes = 24'576;
constexpr Milliseconds kShortestRestraint = 5000;
constexpr Milliseconds kLongestRestraint = 3'600'000;

}  // namespace

bool Publisher::step() {
  const Ledger& ledger = site_.ledger;
  if (const Milliseconds since = site_.now - started_over_at_;
      must_start_over_ && since >= restraint_ && outbox_.is_empty()) {
    restraint_ = since > 4 * restraint_ + kShortestRestraint
                     ? 0
                     : std::clamp(2 * restraint_, kShortestRestraint, kLongestRestraint);
    started_over_at_ = site_.now;
    must_start_over_ = false;
    go_on_from(0);
  }
  const std::uint64_t last = number_in(ledger.durable().durable, ledger.writer());
  if (posted_ >= last) return false;
  if (std::ranges::all_of(ledger.peers(),
                          [&](const Peer& peer) { return site_.pauses.hold(peer.name); }))
    return false;

  // The journal drops what all hold, and what passes its cap. Whoever lacks that will ask.
  posted_ = std::min(
      last, std::max(posted_, ledger.index().first_of(ledger.writer()).value_or(last + 1) - 1));
  std::vector<std::shared_ptr<const std::string>> held;
  Batches batches{site_.pauses};
  for (std::size_t bytes = 0; posted_ < last && bytes < kPostBytes;) {
    const BatchIndex::Location* location = ledger.index().find(ledger.writer(), ++posted_);
    if (location != nullptr)
      bytes +=
          batches.entries.emplace_back(*held.emplace_back(site_.journal.read(location->position)))
              .size();
  }
  outbox_.post(Lane::batches, "", std::move(batches),
               [this, number = posted_] { published_ = number; });
  return true;
}

}  // namespace joinery::replication::hub
