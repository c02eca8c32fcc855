#include "keyspace/eviction/usage.hpp"

namespace joinery::keyspace {
namespace {

using Order = EvictionPolicy::Order;

constexpr std::size_t kRecentOneIn = 16;

// An LFU rating is a minute over eight bits of frequency.
constexpr Rating kFrequencies = 256;
constexpr Rating kMinutes = Rating{1} << 24U;
constexpr unsigned kFirstFrequency = 5;
constexpr unsigned kLogFactor = 10;

}  // namespace

void Usage::review(Milliseconds now, std::size_t keys) {
  minute_ = static_cast<Rating>(now / 60'000) % kMinutes;
  recent_ = keys / kRecentOneIn;
  lateness_.review(keys);
}

std::optional<Rating> Usage::first_rating() {
  if (!policy_.tracks_use()) return std::nullopt;
  if (policy_.order == Order::lfu) return with_frequency(kFirstFrequency);
  // Late keys go in the middle, or a flood of them would make all the others look cold.
  return lateness_.has_late_keys() ? latest_ - static_cast<Rating>(recent_ * kRecentOneIn / 2)
                                   : ++latest_;
}

bool Usage::note_use(Record key) {
  const std::optional<Rating> rating = key.rating();
  if (!rating) return false;
  bool rises = latest_ - *rating > recent_;
  if (policy_.order == Order::lfu) {
    const unsigned count = frequency(*rating);
    key.set_rating(with_frequency(count));
    rises = random_() % (((count - std::min(count, kFirstFrequency)) * kLogFactor) + 1) == 0;
  }
  if (rises) raise(key);
  return rises;
}

void Usage::raise(Record key) {
  if (const std::optional<Rating> rating = key.rating())
    key.set_rating(policy_.order == Order::lru ? ++latest_
                                               : with_frequency(frequency(*rating) + 1));
}

std::uint64_t Usage::coldness(Record key) const {
  const std::optional<Rating> rating = key.rating();
  if (!rating) return policy_.tracks_use() ? UINT64_MAX : 0;  // Unused since the policy was set.
  if (policy_.order == Order::lru) return Rating{latest_ - *rating};
  return (std::uint64_t{kFrequencies - frequency(*rating)} * kMinutes) + idle_minutes(*rating);
}

unsigned Usage::idle_minutes(Rating rating) const {
  return (minute_ - (rating / kFrequencies)) % kMinutes;
}

unsigned Usage::frequency(Rating rating) const {
  const unsigned stored = rating % kFrequencies;
  return stored - std::min(stored, idle_minutes(rating));
}

Rating Usage::with_frequency(unsigned frequency) const {
  return (minute_ * kFrequencies) + std::min(frequency, kFrequencies - 1);
}

}  // namespace joinery::keyspace
