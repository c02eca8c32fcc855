#pragma once

#include "keyspace/deadline.hpp"
#include "keyspace/eviction/lateness.hpp"
#include "keyspace/eviction/policy.hpp"
#include "keyspace/record.hpp"

#include <random>

namespace joinery::keyspace {

/// Rates keys by their use, in 32 bits that each key's record keeps.
///
/// A rating changes seldom, however hot the key is. So members can afford to tell each other of
/// every read that changes one, and all then agree on what is cold.
///
/// - For LRU it is a count that goes up whenever any key's rating does. A key that is already among
///   the most recent sixteenth keeps its own.
/// - For LFU it is, as in Redis, a logarithmic count of uses that drops by one each idle minute.
class Usage {
 public:
  void set_policy(EvictionPolicy policy) { policy_ = policy; }
  [[nodiscard]] const EvictionPolicy& policy() const { return policy_; }

  /// `keys` is how many the policy could evict.
  void review(Milliseconds now, std::size_t keys);

  Lateness& lateness() { return lateness_; }
  [[nodiscard]] const Lateness& lateness() const { return lateness_; }

  /// For a key that is new. Nothing if the policy needs none.
  std::optional<Rating> first_rating();

  /// The key has been used here. Returns whether that has raised its rating.
  bool note_use(Record key);
  /// A use has raised its rating at another member.
  void raise(Record key);

  /// Of two keys, the one with more of this goes first.
  [[nodiscard]] std::uint64_t coldness(Record key) const;

  /// Under LFU.
  [[nodiscard]] unsigned frequency(Rating rating) const;

 private:
  [[nodiscard]] unsigned idle_minutes(Rating rating) const;
  [[nodiscard]] Rating with_frequency(unsigned frequency) const;

  EvictionPolicy policy_;
  Lateness lateness_;
  Rating latest_ = 0;
  std::size_t recent_ = 0;
  Rating minute_ = 0;
  std::minstd_rand random_;
};

}  // namespace joinery::keyspace
