#pragma once

#include "replication/environment.hpp"
#include "replication/membership/reports.hpp"

namespace joinery::replication {

/// What each member's clients subscribe to. A topic is any bytes.
///
/// A member's topics are hashed into buckets, and a change is sent as its whole bucket. So it stays
/// small, and may be lost, repeated or overtaken.
class Interests {
 public:
  using Subscribers = std::map<std::string, std::uint64_t, std::less<>>;

  /// One run of another member.
  struct Site {
    ReplicaId writer;
    Subscribers subscribers;
  };

  Interests(const Environment& env, const Ledger& ledger, const Reports& reports)
      : env_(env), ledger_(ledger), reports_(reports) {}

  /// For this node's own clients.
  void set(std::string topic, std::uint64_t subscribers);

  void take(InterestBucket bucket);

  /// The next bucket that has changed after `place`, which it moves on, and whose writer is wanted.
  std::optional<InterestBucket> next(std::uint64_t& place,
                                     absl::FunctionRef<bool(const ReplicaId&)> is_wanted) const;

  /// The serials of that run's buckets, added up.
  [[nodiscard]] std::uint64_t serials_of(RunId run) const;

  /// Takes the members that are heard now, and drops the runs that have ended.
  void review(const std::vector<const Peer*>& heard);

  /// Those of them that have ever had a subscriber.
  [[nodiscard]] const std::vector<const Site*>& sites() const { return heard_; }

 private:
  struct Bucket {
    std::uint64_t serial = 0;
    std::uint64_t place = 0;
    std::set<std::string_view> topics;  // In the site's `subscribers`.
  };

  struct Run {
    RunId id = 0;
    Site site;
    std::map<std::uint64_t, Bucket> buckets;
    std::uint64_t serials = 0;
    Milliseconds wanted_at = 0;
  };

  void note_change(Run& run, std::uint64_t number, std::uint64_t serial);
  void list_heard();

  const Environment& env_;
  const Ledger& ledger_;
  const Reports& reports_;
  Run own_;
  std::map<RunId, Run> others_;
  std::set<RunId> heard_runs_;
  std::vector<const Site*> heard_;

  struct Change {
    const Run* run;
    std::uint64_t bucket;
  };
  std::map<std::uint64_t, Change> changes_;  // The last of each bucket, by place.
  std::uint64_t last_place_ = 0;
};

}  // namespace joinery::replication
