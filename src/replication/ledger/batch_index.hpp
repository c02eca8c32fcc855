#pragma once

#include "keyspace/cell.hpp"
#include "replication/format/version_vector.hpp"
#include "replication/ledger/journal.hpp"

#include <deque>
#include <map>
#include <optional>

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

  /// Drops the batches that `held` covers, and the oldest of the rest until `cap` bytes are left.
  void trim(const VersionVector& held, std::uint64_t cap);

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

  std::map<ReplicaId, Series> series_;
  std::uint64_t offset_ = 0;
};

}  // namespace joinery::replication
