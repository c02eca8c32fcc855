#pragma once

#include "replication/environment.hpp"
#include "replication/format/home_records.hpp"

#include <deque>

namespace joinery::replication {

/// What the arbiter holds for a prefix.
struct Title {
  Stamp term;
  ReplicaId in_step;  ///< The standby, while it has all that the home has acknowledged.
  bool is_forced = false;

  friend bool operator==(const Title&, const Title&) = default;
};

struct StoredTitle {
  Title title;
  std::int64_t revision = 0;  ///< 0 if there is none.
};

/// The carrier fills in all but `swap`, and must end each request within a few seconds.
struct ArbiterRequest {
  /// Replaces the title that has this revision. With none, it reads them all, linearizably.
  std::optional<std::pair<Prefix, StoredTitle>> swap;

  enum class State : std::uint8_t { pending, done, conflict, failed };
  State state = State::pending;
  PrefixMap<StoredTitle> titles;  ///< All that were read, or the one that was stored.
  std::string failure;
};

/// This node's view of the arbiter, which is etcd: the one place that all members agree on.
///
/// A lease is a reading. A home that has read its own title may serve for `kLease` from before it
/// asked, and whoever replaces that title waits longer than that from after the answer. So nothing
/// is written while all is well, and nothing rests on the arbiter's own clocks.
class Arbiter {
 public:
  static constexpr Milliseconds kLease = 5000;
  /// It allows for one clock running a tenth faster than another.
  static constexpr Milliseconds kTimeToOutwaitLease = kLease + (kLease / 10);

  using Request = std::shared_ptr<ArbiterRequest>;

  struct Reading {
    StoredTitle stored;
    Milliseconds asked_at = 0;
  };

  explicit Arbiter(Environment& env) : env_(env) {}

  /// The latest. Asking keeps the readings coming.
  std::optional<Reading> reading_of(const Prefix& prefix);

  /// Asks to replace the title that was last read. Null if there is no reading, or none has come
  /// since a swap failed.
  Request swap(const Prefix& prefix, Title title);

  /// For how long it has been answering without a break.
  [[nodiscard]] Milliseconds answering_for() const;
  /// Why it does not answer, for a message. Empty if it does.
  [[nodiscard]] const std::string& failure() const { return failure_; }

  /// Takes the answers that have come.
  void work();

  /// For the carrier. Null if there is nothing to ask.
  Request next_request();

 private:
  struct Asked {
    Request request;
    std::uint64_t serial;
    Milliseconds at;
  };

  void take(const Asked& asked);

  Environment& env_;
  std::deque<Request> unsent_;
  std::vector<Asked> asked_;
  std::uint64_t serial_ = 0;
  std::uint64_t outdated_through_ = 0;  // Readings up to this serial.

  PrefixMap<Reading> readings_;
  std::optional<Milliseconds> read_at_;  // When the last reading of all was asked for.
  bool may_swap_ = false;
  std::optional<Milliseconds> wanted_at_;
  Milliseconds next_read_ = 0;
  Milliseconds answering_since_ = 0;
  std::string failure_;
};

}  // namespace joinery::replication
