#include "replication/pubsub/publications.hpp"

namespace joinery::replication {
namespace {

constexpr std::size_t kBundleBytes = 8192;
constexpr std::size_t kDeliveredAtOnce = 262'144;
constexpr Milliseconds kTimeToExpectRepeats = 10 * BundleQueue::kMaxWait;

constexpr std::size_t kLargestWindow = std::size_t{8} << 20U;
// A receipt that is so much later than the quickest shows that bundles are queueing on the line.
constexpr Milliseconds kToleratedQueueing = 40;
constexpr Milliseconds kTimeForReceipt = 5000;

}  // namespace

void Publications::publish(const std::set<ReplicaId>& to, std::string_view topic,
                           std::string_view payload) {
  if (unsent_bytes_ > BundleQueue::kMaxBytes) {
    ++dropped_;
    return;
  }
  if (unsent_.empty() || to != unsent_.back().first ||
      unsent_.back().second.size() + payload.size() > kBundleBytes)
    unsent_.emplace_back(to, "");
  keyspace::append_sized(unsent_.back().second, topic);
  keyspace::append_sized(unsent_.back().second, payload);
  unsent_bytes_ += topic.size() + payload.size() + 2;
}

void Publications::send_off() {
  unsent_bytes_ = 0;
  for (const auto& [to, messages] : std::exchange(unsent_, {})) {
    offer(std::make_shared<const KeptBundle>(
        Bundle{ledger_.writer(), ledger_.run(), ++serial_, ledger_.last_batch(), to, {messages}},
        env_.now()));
  }
}

void Publications::offer(const std::shared_ptr<const KeptBundle>& kept) {
  for (BundleFeed* feed : feeds_) {
    if (feed->is_wanted_(kept->bundle)) feed->waiting_.push(kept);
  }
}

void Publications::take(const Bundle& bundle) {
  if (!ledger_.is_peer(bundle.writer)) return;
  if (!latest_.contains(bundle.run))
    std::erase_if(latest_, [&](const auto& run) {
      return env_.now() - run.second.at > kTimeToExpectRepeats;
    });
  Latest& latest = latest_[bundle.run];
  if (bundle.serial <= latest.serial) return;
  latest = {bundle.serial, env_.now()};

  const auto kept = std::make_shared<const KeptBundle>(bundle, env_.now());
  if (bundle.to.contains(ledger_.writer()))
    arrived_.try_emplace(bundle.writer, dropped_).first->second.push(kept);
  if (!env_.settings().has_hub) offer(kept);
}

bool Publications::deliver(absl::FunctionRef<void(std::string_view, std::string_view)> visit) {
  if (ledger_.is_loading()) return false;
  bool has_more = false;
  for (auto& [writer, queue] : arrived_) {
    std::size_t bytes = 0;
    while (const Bundle* next = queue.front(env_.now())) {
      if (next->batch > number_in(ledger_.applied(), writer)) break;
      if (bytes >= kDeliveredAtOnce) {
        has_more = true;
        break;
      }
      const std::shared_ptr<const KeptBundle> kept = queue.pop();
      bytes += kept->bytes.size();
      for (keyspace::ByteReader in(kept->bytes); !in.done();) {
        const std::string_view topic = in.sized();
        visit(topic, in.sized());
      }
    }
  }
  return has_more;
}

BundleFeed::BundleFeed(Publications& publications, Test is_wanted)
    : publications_(publications), is_wanted_(std::move(is_wanted)) {
  publications.feeds_.push_back(this);
}

// A batch that is not durable may yet be lost, and its number given to another.
std::shared_ptr<const KeptBundle> BundleFeed::next() {
  const Ledger& ledger = publications_.ledger_;
  const Milliseconds now = publications_.env_.now();
  const Bundle* first = waiting_.front(now);
  if (first == nullptr || sent_bytes_ >= window_ ||
      (first->writer == ledger.writer() &&
       first->batch > number_in(ledger.durable().durable, first->writer)))
    return nullptr;
  std::shared_ptr<const KeptBundle> kept = waiting_.pop();
  sent_bytes_ +=
      sent_
          .emplace_back(Sent{{first->run, first->serial}, sizeof(Bundle) + kept->bytes.size(), now})
          .bytes;
  return kept;
}

void BundleFeed::take(const BundleReceipt& receipt) {
  const auto last = std::ranges::find_if(sent_, [&](const Sent& sent) {
    return sent.receipt.run == receipt.run && sent.receipt.serial == receipt.serial;
  });
  if (last == sent_.end()) return;
  const Milliseconds took = publications_.env_.now() - last->at;
  quickest_receipt_ = std::min(quickest_receipt_, took);
  std::size_t bytes = 0;
  for (auto sent = sent_.begin(); sent <= last; ++sent) bytes += sent->bytes;
  if (took - quickest_receipt_ > kToleratedQueueing) {
    window_ = std::max(window_ - std::min(window_, bytes / 2), kBundleBytes);
  } else if (sent_bytes_ >= window_) {
    window_ = std::min(window_ + bytes, kLargestWindow);
  }
  sent_bytes_ -= bytes;
  sent_.erase(sent_.begin(), last + 1);
}

void BundleFeed::give_up_on_overdue() {
  if (sent_.empty() || publications_.env_.now() - sent_.front().at < kTimeForReceipt) return;
  sent_.clear();
  sent_bytes_ = 0;
  window_ = kBundleBytes;
}

}  // namespace joinery::replication
