#pragma once

#include "replication/environment.hpp"
#include "replication/format/messages.hpp"
#include "replication/ledger/ledger.hpp"

namespace joinery::replication {

/// Passes `Reads` between members. Evictions replicate, so without these a key that is hot at one
/// site would be evicted by another, where it looks cold.
class SharedReads {
 public:
  SharedReads(const Environment& env, const Ledger& ledger) : env_(env), ledger_(ledger) {}

  /// Makes a message of this node's own reads, if it has any.
  void collect();

  /// Merges another member's, unless it has had them. Throws `DecodeError`.
  void take(const Reads& reads);

  /// The next that it has had after `place`, which it moves on. It keeps only the last few, and the
  /// result borrows from them.
  std::optional<Reads> next(std::uint64_t& place) const;
  [[nodiscard]] std::uint64_t end() const { return dropped_ + kept_.size(); }

 private:
  void keep(const Reads& reads);

  const Environment& env_;
  const Ledger& ledger_;
  std::uint64_t serial_ = 0;
  std::map<ReplicaId, std::pair<RunId, std::uint64_t>> latest_;
  std::deque<std::string> kept_;
  std::size_t kept_bytes_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace joinery::replication
