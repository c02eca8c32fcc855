#include "replication/pubsub/interests.hpp"

namespace joinery::replication {
namespace {

constexpr std::uint64_t kInterestBuckets = 4096;
// A run's buckets can come before any report of it does.
constexpr Milliseconds kTimeToBeReported = 60'000;

}  // namespace

void Interests::set(std::string topic, std::uint64_t subscribers) {
  const std::uint64_t number = env_.keyspace().token_of(0, topic) % kInterestBuckets;
  Bucket& bucket = own_.buckets[number];
  if (subscribers == 0) {
    bucket.topics.erase(topic);
    own_.site.subscribers.erase(topic);
  } else {
    bucket.topics.insert(
        own_.site.subscribers.insert_or_assign(std::move(topic), subscribers).first->first);
  }
  note_change(own_, number, bucket.serial + 1);
}

void Interests::take(InterestBucket bucket) {
  if (bucket.bucket >= kInterestBuckets)
    keyspace::ByteReader::refuse("a bucket's number is too high");
  if (!ledger_.is_peer(bucket.writer)) return;
  const auto [entry, is_new] = others_.try_emplace(
      bucket.run, Run{.id = bucket.run, .site = {bucket.writer}, .wanted_at = env_.now()});
  if (is_new) list_heard();
  Run& run = entry->second;
  Bucket& kept = run.buckets[bucket.bucket];
  if (bucket.serial <= kept.serial) return;

  Subscribers& all = run.site.subscribers;
  for (const std::string_view topic : std::exchange(kept.topics, {})) all.erase(all.find(topic));
  for (const auto& [topic, subscribers] : bucket.subscribers) {
    if (const auto [added, is_own] = all.emplace(topic, subscribers); is_own)
      kept.topics.insert(added->first);
  }
  note_change(run, bucket.bucket, bucket.serial);
}

void Interests::note_change(Run& run, std::uint64_t number, std::uint64_t serial) {
  Bucket& bucket = run.buckets[number];
  run.serials += serial - std::exchange(bucket.serial, serial);
  changes_.erase(std::exchange(bucket.place, ++last_place_));
  changes_[bucket.place] = {&run, number};
}

std::optional<InterestBucket> Interests::next(
    std::uint64_t& place, absl::FunctionRef<bool(const ReplicaId&)> is_wanted) const {
  for (auto change = changes_.upper_bound(place); change != changes_.end(); ++change) {
    place = change->first;
    const auto [run, number] = change->second;
    const bool is_own = run == &own_;
    const Bucket& bucket = run->buckets.at(number);
    InterestBucket message{is_own ? ledger_.writer() : run->site.writer,
                           is_own ? ledger_.run() : run->id, number, bucket.serial};
    if (!is_wanted(message.writer)) continue;
    for (const std::string_view topic : bucket.topics)
      message.subscribers.insert(*run->site.subscribers.find(topic));
    return message;
  }
  return std::nullopt;
}

std::uint64_t Interests::serials_of(RunId run) const {
  if (run == ledger_.run()) return own_.serials;
  const auto found = others_.find(run);
  return found == others_.end() ? 0 : found->second.serials;
}

void Interests::review(const std::vector<const Peer*>& heard) {
  heard_runs_.clear();
  for (const Peer* peer : heard) {
    if (const Ack* ack = reports_.ack_of(peer->writer)) heard_runs_.insert(ack->run);
  }
  for (auto next = others_.begin(); next != others_.end();) {
    const auto entry = next++;
    Run& run = entry->second;
    if (reports_.ack_of(run.site.writer, run.id) != nullptr) run.wanted_at = env_.now();
    if (env_.now() - run.wanted_at < kTimeToBeReported) continue;
    for (const auto& bucket : run.buckets) changes_.erase(bucket.second.place);
    others_.erase(entry);
  }
  list_heard();
}

void Interests::list_heard() {
  heard_.clear();
  for (const auto& [id, run] : others_) {
    if (heard_runs_.contains(id)) heard_.push_back(&run.site);
  }
}

}  // namespace joinery::replication
