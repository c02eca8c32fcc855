#pragma once

#include "keyspace/cell.hpp"
#include "replication/format/version_vector.hpp"
#include "replication/ledger/journal.hpp"

#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace joinery::replication {

/// Where in the journal the batches are that a peer may yet need.
class BatchIndex {
 public:
  struct Location {
    Position position;
    std::uint64_t offset;  ///< What had been indexed before it, in bytes.
    keyspace::Milliseconds arrived;
  };

  void add(const ReplicaId& writer, std::uint64_t number, Position position, std::size_t size,
           keyspace::Milliseconds now);

  /// Counts bytes of the journal that are of no use, and that the batches before them keep on disk.
  void add_waste(std::uint64_t bytes) { offset_ += bytes; }

  /// Null if the journal no longer has it, or never had.
  [[nodiscard]] const Location* find(const ReplicaId& writer, std::uint64_t number) const;

  /// The number of the first that it has of this writer's.
  [[nodiscard]] std::optional<std::uint64_t> first_of(const ReplicaId& writer) const;

  struct Next {
    ReplicaId writer;
    std::uint64_t number;
    const Location* location;  ///< Null if it is beyond the journal's reach.
  };

  /// Of the batches that `goal` has and `held` lacks, the first in the journal.
  [[nodiscard]] std::optional<Next> next(const VersionVector& held,
                                         const VersionVector& goal) const;

  /// The bytes from that batch on. Nothing if one that `held` lacks is beyond the journal's reach.
  [[nodiscard]] std::optional<std::uint64_t> backlog_of(const VersionVector& held,
                                                        const VersionVector& goal) const;

  /// Asks to keep the batches after `held` for this much longer than `Limits::bytes`.
  struct Claim {
    VersionVector held;
    std::uint64_t extra_bytes = 0;
  };

  struct Limits {
    VersionVector unneeded;
    std::uint64_t bytes = 0;
    std::vector<Claim> claims;
    keyspace::Milliseconds claimed_since = 0;  ///< A claim on a later batch has no limit.
  };

  /// Drops the batches that are unneeded, and those that are too far back and not claimed. If there
  /// are very many, it leaves some for the next call.
  void trim(const Limits& limits);

  [[nodiscard]] std::optional<Position> oldest() const;

  /// From the oldest batch on.
  [[nodiscard]] std::uint64_t bytes() const;

 private:
  // Consecutive batches of one writer; never none.
  struct Series {
    std::uint64_t first = 0;
    std::deque<Location> locations;
  };

  [[nodiscard]] const Location* first_location() const;
  [[nodiscard]] bool is_kept(const ReplicaId& writer, const Series& series,
                             const Limits& limits) const;

  std::map<ReplicaId, Series> series_;
  std::uint64_t offset_ = 0;
};

}  // namespace joinery::replication
