#include "replication/hub/messenger.hpp"

#include "replication/hub/pace.hpp"

namespace joinery::replication::hub {

void Messenger::take(const Sender& sender, const InterestSum& sum) {
  if (core_.interests.serials_of(sender.run) != sum.serials)
    outbox_.post(Lane::live, sender.name, InterestRequest());
}

void Messenger::take(const Sender& sender, InterestRequest /*request*/) {
  std::uint64_t from_the_start = 0;
  post_buckets(sender.name, from_the_start);
}

void Messenger::take(const Sender& sender, const Bundle& bundle) {
  core_.publications.take(bundle);
  owed_receipts_[sender.name] = {bundle.run, bundle.serial};
}

void Messenger::take(const Sender& sender, const BundleReceipt& receipt) {
  if (const auto feed = feeds_.find(sender.name); feed != feeds_.end()) feed->second.take(receipt);
}

void Messenger::post_sum(const std::string& to) {
  const std::uint64_t serials = core_.interests.serials_of(core_.ledger.run());
  if (serials == 0 || !can_all_read_) return;
  post_buckets("", interests_place_);
  outbox_.post(Lane::live, to, InterestSum{serials});
}

void Messenger::post_buckets(const std::string& to, std::uint64_t& place) {
  const auto is_own = [&](const ReplicaId& writer) { return writer == core_.ledger.writer(); };
  while (std::optional<InterestBucket> bucket = core_.interests.next(place, is_own))
    outbox_.post(Lane::live, to, std::move(*bucket));
}

void Messenger::review(bool can_all_read) {
  can_all_read_ = can_all_read;
  std::erase_if(feeds_, [&](const auto& feed) { return !directory_.is_present(feed.first); });
  for (auto& feed : feeds_) feed.second.give_up_on_overdue();
  for (const Peer& peer : core_.ledger.peers()) {
    if (!directory_.is_present(peer.name)) continue;
    feeds_.try_emplace(peer.name, core_.publications,
                       [this, name = peer.name](const Bundle& bundle) {
                         const Peer* found = core_.ledger.peer_named(name);
                         return found != nullptr && bundle.to.contains(found->writer);
                       });
  }
  if (core_.env.now() < next_sum_) return;
  next_sum_ = core_.env.now() + Pace(core_.ledger).beat;
  post_sum("");
}

void Messenger::step() {
  for (const auto& [name, receipt] : std::exchange(owed_receipts_, {}))
    outbox_.post(Lane::live, name, receipt);
  if (can_all_read_) post_buckets("", interests_place_);
  for (auto& [name, feed] : feeds_) {
    while (const auto kept = feed.next()) outbox_.post(Lane::live, name, kept->bundle);
  }
}

}  // namespace joinery::replication::hub
